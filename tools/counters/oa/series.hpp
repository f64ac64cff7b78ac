#pragma once

#include "sampler/metric.hpp"
#include "tools/counters/oa/selection.hpp"

namespace ringside::counters {

// Periodic samples have no fixed length, so their counts are given per second.
SeriesRef periodic_series(const OaSelection& selection, const OaChoice& choice, const std::string& device);
double periodic_value(const OaSelection& selection, const OaChoice& choice, const OaCounts& counts);

}  // namespace ringside::counters
