#include "tools/counters/oa/series.hpp"

#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"

namespace ringside::counters {

SeriesRef periodic_series(const OaSelection& selection, const OaChoice& choice, const std::string& device) {
  const std::string_view unit = !choice.metric->is_count ? choice.unit : choice.unit == "B" ? "B/s" : "/s";
  return make_series(
      {text("{}{}", metrics::oa_prefix, choice.name), choice.metric->label, unit, choice.metric->description},
      Scope::gpu, "oa", device, std::string(selection.set->name));
}

double periodic_value(const OaSelection& selection, const OaChoice& choice, const OaCounts& counts) {
  const double value = selection.value(choice, counts);
  if (!choice.metric->is_count) return value;
  return value * static_cast<double>(selection.catalogue->facts().timestamp_hz) /
         static_cast<double>(counts.values[0]);
}

}  // namespace ringside::counters
