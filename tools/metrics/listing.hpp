#pragma once

#include <string>

#include "tools/counters/oa/catalogue.hpp"

namespace ringside::tools {

struct MetricListing {
  const counters::OaCatalogue& catalogue;
  std::string gpu;  // empty for one that is not present, whose facts are assumed
  std::vector<const counters::OaSet*> sets;
  bool with_metrics = true;
};

std::string listing_text(const MetricListing& listing);
std::string listing_json(const MetricListing& listing);

}  // namespace ringside::tools
