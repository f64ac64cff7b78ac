#include "tools/doctor/metric_report.hpp"

#include <algorithm>

#include "sampler/base/text.hpp"

namespace ringside::tools {
namespace {

constexpr Nanos notable_cost = 10 * millisecond;

bool is_of_system(const Metric& metric) {
  return metric.name.starts_with("cpu.") || metric.name.starts_with("ram.") ||
         metric.name.starts_with("game.");
}

void append(std::string& list, std::string_view separator, std::string_view item) {
  if (list.find(item) == std::string::npos) list += text("{}{}", list.empty() ? "" : separator, item);
}

class Section {
 public:
  Section(const GpuState& state, const std::vector<SourceKind>& kinds,
          const std::vector<SensorStatus>& sensors)
      : state_(state), kinds_(kinds), sensors_(sensors) {}

  std::string lines() const {
    std::string present, missing;
    for (const Metric& metric : metrics_of(kinds_)) {
      if (is_of_system(metric) != state_.gpu.id.empty() || metric.name == metrics::gpu_suspended.name)
        continue;
      const std::string values = values_of(metric);
      present += values;
      if (values.empty()) missing += row(metric.name, "missing", why_missing(metric));
    }
    return present + clients() + missing + slow_sensors();
  }

 private:
  static std::string row(std::string_view name, std::string_view source, std::string_view rest) {
    return text("  {:<21}{:<13}{}\n", name, source, rest);
  }

  // A row for each source.
  std::string values_of(const Metric& metric) const {
    std::map<std::string, std::string> by_source;
    for (const Reading& reading : state_.readings) {
      const Series& series = *reading.series;
      if (!series.is(metric) || !reading.value) continue;
      std::string& values = by_source[series.source];
      values += text("{}{}{}{}{}", values.empty() ? "" : ", ", series.instance,
                     series.instance.empty() ? "" : " ", with_unit(*reading.value, series.unit),
                     series.scope == Scope::game ? " (this container only)" : "");
    }
    std::string rows;
    for (const auto& [source, values] : by_source) rows += row(metric.name, source, values);
    return rows;
  }

  // Why a kind of source gives nothing, if it knows.
  std::string trouble_with(const SourceKind& kind) const {
    for (const SensorStatus& sensor : sensors_) {
      if (sensor.source != kind.name || (!sensor.device.empty() && sensor.device != state_.gpu.id)) continue;
      if (!sensor.error.empty()) return sensor.error;
      if (sensor.blocked && sensor.reads == 0) return text("{} {} is not answering", kind.name, sensor.name);
    }
    return {};
  }

  std::string why_missing(const Metric& metric) const {
    if (metric.name == metrics::game_memory.name) return "measured only inside a game";
    if (metric.name == metrics::oa_counters.name) return "on request: see `ringside metrics list`";
    std::string reasons, ways;
    bool has_counters = false;
    for (const Reading& reading : state_.readings) {
      has_counters |= reading.value && (reading.series->source == "pmu" || reading.series->source == "trace");
      if (reading.series->is(metric)) append(reasons, "; ", reading.reason);
    }
    for (const SourceKind& kind : kinds_) {
      const auto same = [&](const Metric& other) { return other.name == metric.name; };
      if (std::none_of(kind.metrics.begin(), kind.metrics.end(), same)) continue;
      if (kind.serves(state_.gpu)) append(reasons, "; ", trouble_with(kind));
      if (kind.rank == Rank::relayed) append(ways, ", or ", kind.needs);
    }
    if (!reasons.empty()) return reasons;
    if (!ways.empty() && !has_counters) return "needs " + ways;
    return text("not reported by this {}", state_.gpu.id.empty() ? "machine" : "GPU or its driver");
  }

  std::string clients() const {
    if (state_.gpu.id.empty()) return {};
    if (!state_.has_clients) return row("clients", "missing", "this driver does not list them");
    const bool confined = state_.clients.scope == Scope::game;
    return row("clients", state_.gpu.driver == "nvidia" ? "nvml" : "fdinfo",
               text("{} in sight{}", state_.clients.clients.size(),
                    confined ? ", of this container only: start games with `ringside run --`" : ""));
  }

  std::string slow_sensors() const {
    std::string rows;
    for (const SensorStatus& sensor : sensors_) {
      if (sensor.device != state_.gpu.id || sensor.name == "open") continue;
      const Nanos mean = sensor.total_cost / static_cast<Nanos>(std::max<std::uint64_t>(sensor.reads, 1));
      if (!sensor.blocked && std::min(mean, sensor.last_cost) < notable_cost) continue;
      rows += row("slow sensor", sensor.source,
                  sensor.blocked ? sensor.name + " is not answering"
                                 : text("{} takes {:.0f} ms, so it is read less often", sensor.name,
                                        to_milliseconds(mean)));
    }
    return rows;
  }

  const GpuState& state_;
  const std::vector<SourceKind>& kinds_;
  const std::vector<SensorStatus>& sensors_;
};

}  // namespace

std::string report_metrics(const Monitor& monitor) {
  const std::vector<SourceKind> kinds = catalogue();
  const std::vector<SensorStatus> sensors = monitor.sensors();
  const std::vector<GpuState> gpus = monitor.gpus();
  std::string lines = gpus.empty() ? text("GPU\n  {}\n\n", no_gpu_message) : "";
  for (const GpuState& state : gpus) {
    lines += text("GPU {}: {} at {}, driver {}\n", &state - gpus.data(), state.gpu.name, state.gpu.id,
                  state.gpu.driver.empty() ? "unknown" : state.gpu.driver);
    lines += state.value(metrics::gpu_suspended) == 1
                 ? "  It is suspended, and is left asleep. Run this again while something uses it.\n"
                 : Section(state, kinds, sensors).lines();
    lines += '\n';
  }
  const GpuState system = monitor.state_of({});
  return lines + "System\n" + Section(system, kinds, sensors).lines();
}

}  // namespace ringside::tools
