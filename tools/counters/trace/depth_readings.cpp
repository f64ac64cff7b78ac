#include "tools/counters/trace/depth_readings.hpp"

#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"

namespace ringside::counters {
namespace {

struct Load {
  std::optional<double> busy;
  double queued = 0, runnable = 0, running = 0;
  unsigned rings = 0;
};

}  // namespace

void RingTime::add(const QueueWindow& window) {
  covered += window.covered;
  queued += window.queued;
  runnable += window.runnable;
  running += window.running;
  busy += window.busy;
}

RingTime RingTime::operator-(const RingTime& earlier) const {
  return {covered - earlier.covered, queued - earlier.queued, runnable - earlier.runnable,
          running - earlier.running, busy - earlier.busy};
}

void DepthReadings::append(Nanos time, std::span<const Ring> rings, std::span<const RingTime> spent,
                           Batch& out) {
  std::map<std::pair<std::string_view, std::string>, Load> loads;  // by device and instance
  for (std::size_t i = 0; i < spent.size(); ++i) {
    if (spent[i].covered <= 0) continue;
    const auto mean = [&](Nanos part) {
      return static_cast<double>(part) / static_cast<double>(spent[i].covered);
    };
    const auto add_to = [&](const std::string& instance) {
      Load& load = loads[{rings[i].device, instance}];
      // Rings may or may not share hardware, so the busy share of several does not follow from each one's.
      load.busy = ++load.rings == 1 ? std::optional(100 * mean(spent[i].busy)) : std::nullopt;
      load.queued += mean(spent[i].queued);
      load.runnable += mean(spent[i].runnable);
      load.running += mean(spent[i].running);
    };
    add_to(rings[i].engine_class);
    if (!rings[i].member.empty()) add_to(rings[i].full_name());
  }

  for (const auto& entry : loads) {
    const std::string device(device_.empty() ? entry.first.first : device_), &instance = entry.first.second;
    const auto give = [&](const Metric& metric, std::optional<double> value) {
      SeriesRef& series = series_[text("{}\n{}\n{}", device, instance, metric.name)];
      if (!series) series = make_series(metric, Scope::gpu, "trace", device, instance);
      out.readings.push_back({series, time, value, value ? "" : "measured for each ring instead"});
    };
    const Load& load = entry.second;
    if (detail_ == Detail::in_flight) {
      give(metrics::engine_in_flight, load.running);
      continue;
    }
    give(metrics::engine_busy, load.busy);
    if (detail_ == Detail::full) {
      give(metrics::engine_queued, load.queued);
      give(metrics::engine_runnable, load.runnable);
    } else {
      give(metrics::engine_waiting, load.queued + load.runnable);
    }
    give(metrics::engine_running, load.running);
  }
}

}  // namespace ringside::counters
