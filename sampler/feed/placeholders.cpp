#include "sampler/feed/placeholders.hpp"

#include <utility>

#include "sampler/common_metrics.hpp"

namespace ringside::feed {

void Placeholders::explain(Nanos time, const std::string& reason, Batch& out) {
  if (!std::exchange(shown_, !reason.empty()) && reason.empty()) return;
  for (const SeriesRef& series : series_) out.readings.push_back({series, time, {}, reason});
}

std::vector<SeriesRef> depth_placeholders(const Interest& interest, const std::string& source) {
  std::vector<SeriesRef> series;
  for (const Metric& metric : {metrics::engine_queued, metrics::engine_runnable, metrics::engine_running}) {
    series.push_back(make_series(metric, Scope::gpu, source, interest.device));
  }
  return series;
}

std::vector<SeriesRef> oa_placeholders(const Interest& interest, const std::string& source) {
  if (interest.oa_set.empty()) return {};
  return {make_series(metrics::oa_counters, Scope::gpu, source, interest.device, interest.oa_set)};
}

}  // namespace ringside::feed
