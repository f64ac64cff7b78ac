#include "sampler/sensors/catalogue.hpp"

#include <algorithm>
#include <map>

namespace ringside {

SeriesRef SourceSetup::series(const Metric& metric, std::string instance) const {
  if (gpu == nullptr) return make_series(metric, Scope::system, source, {}, std::move(instance));
  return make_series(metric, Scope::gpu, source, gpu->id, std::move(instance));
}

void SourceSetup::add(std::string name, SensorDemand demand, std::shared_ptr<Source> sampled,
                      Nanos shortest_period) {
  sensors.push_back({std::move(name), demand, shortest_period,
                     [kept = std::move(sampled)](Nanos time, Batch& out) { kept->sample(time, out); }});
}

void SourceSetup::add_absent(const Metric& metric, const std::string& reason, std::string instance) {
  absent.push_back({.series = series(metric, std::move(instance)), .reason = reason});
}

bool SourceKind::serves(const Gpu& gpu) const {
  return attachment == Attachment::gpu &&
         (drivers.empty() || std::find(drivers.begin(), drivers.end(), gpu.driver) != drivers.end());
}

std::vector<Metric> metrics_of(const std::vector<SourceKind>& kinds) {
  std::map<std::string_view, Metric> by_name{{metrics::gpu_suspended.name, metrics::gpu_suspended}};
  for (const SourceKind& kind : kinds) {
    for (const Metric& metric : kind.metrics) by_name.emplace(metric.name, metric);
  }
  std::vector<Metric> sorted;
  sorted.reserve(by_name.size());
  for (const auto& entry : by_name) sorted.push_back(entry.second);
  return sorted;
}

}  // namespace ringside
