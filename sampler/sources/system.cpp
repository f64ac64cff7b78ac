#include <algorithm>
#include <map>

#include "sampler/base/text.hpp"
#include "sampler/sensors/file_sensors.hpp"

namespace ringside {
namespace {

class CpuLoad final : public Source {
 public:
  explicit CpuLoad(const SourceSetup& setup)
      : file_(setup.host, "/proc/stat"),
        mean_(setup.series(metrics::cpu_load)),
        busiest_(setup.series(metrics::cpu_busiest_core)) {}

  void sample(Nanos time, Batch& out) override {
    const FileText stat = file_.read();
    std::optional<double> mean, busiest;
    for (std::string_view line : split(stat.content, '\n')) {
      if (!line.starts_with("cpu")) break;
      line.remove_prefix(3);
      if (line.starts_with(' ')) {
        mean = load(all_, line);
      } else if (const auto core = take_number(line)) {
        busiest = std::max(busiest, load(cores_[*core], line));
      }
    }
    const std::string reason = stat ? needs_second_reading : reason_for(stat.error);
    out.readings.push_back({mean_, time, mean, mean ? "" : reason});
    out.readings.push_back({busiest_, time, busiest, busiest ? "" : reason});
  }

 private:
  struct Ticks {
    double busy = 0, total = 0;
  };

  // The columns are user, nice, system, idle, iowait, irq, softirq and steal. Guest time is part of user.
  static std::optional<double> load(Ticks& last, std::string_view columns) {
    Ticks ticks;
    for (int column = 0; column < 8; ++column) {
      const auto count = static_cast<double>(take_number(columns).value_or(0));
      ticks.total += count;
      if (column != 3 && column != 4) ticks.busy += count;
    }
    const Ticks before = std::exchange(last, ticks);
    if (before.total == 0 || ticks.total <= before.total) return std::nullopt;
    return std::clamp(100 * (ticks.busy - before.busy) / (ticks.total - before.total), 0.0, 100.0);
  }

  SensorFile file_;
  SeriesRef mean_, busiest_;
  Ticks all_;
  std::map<std::uint64_t, Ticks> cores_;
};

Reading kibibytes(const SeriesRef& series, Nanos time, std::optional<double> count) {
  return count ? Reading{series, time, *count * 1024}
               : Reading{series, time, {}, "not reported by the kernel"};
}

void add_ram(SourceSetup& setup) {
  const auto read = [file = std::make_shared<SensorFile>(setup.host, "/proc/meminfo"),
                     used = setup.series(metrics::ram_used),
                     size = setup.series(metrics::ram_total)](Nanos time, Batch& out) {
    const FileText meminfo = file->read();
    const std::optional<double> total = leading_number(value_after(meminfo.content, "MemTotal:"));
    const std::optional<double> available = leading_number(value_after(meminfo.content, "MemAvailable:"));
    out.readings.push_back(
        kibibytes(used, time, total && available ? std::optional(*total - *available) : std::nullopt));
    out.readings.push_back(kibibytes(size, time, total));
  };
  setup.sensors.push_back({.name = "meminfo", .sample = read});
}

void add_game_memory(SourceSetup& setup) {
  const auto read = [file = std::make_shared<SensorFile>(setup.host, "/proc/self/status"),
                     series = make_series(metrics::game_memory, Scope::game, setup.source)](Nanos time,
                                                                                            Batch& out) {
    out.readings.push_back(
        kibibytes(series, time, leading_number(value_after(file->read().content, "VmRSS:"))));
  };
  setup.sensors.push_back({.name = "status", .sample = read});
}

// The die's own temperature where there is one: Tctl has an offset on some AMD CPUs.
std::string cpu_temperature_file(const Host& host) {
  for (const std::string& entry : host.numbered("/sys/class/hwmon", "hwmon")) {
    const std::string folder = "/sys/class/hwmon/" + entry, name = host.line(folder + "/name");
    if (name != "coretemp" && name != "k10temp" && name != "zenpower" && name != "cpu_thermal") continue;
    return text("{}/temp{}_input", folder, host.line(folder + "/temp2_label") == "Tdie" ? 2 : 1);
  }
  return {};
}

void open(SourceSetup& setup) {
  setup.add("stat", SensorDemand::everything, std::make_shared<CpuLoad>(setup));
  add_ram(setup);
  if (setup.audience.in_game) add_game_memory(setup);
  const std::string temperature = cpu_temperature_file(setup.host);
  if (temperature.empty() || !add_number(setup, temperature, metrics::cpu_temperature, 1e-3)) {
    setup.add_absent(metrics::cpu_temperature, "no CPU sensor: load the coretemp or k10temp module");
  }
}

}  // namespace

SourceKind system_source() {
  using namespace metrics;
  return {.name = "system",
          .description = "The CPU and RAM, from /proc and hwmon.",
          .needs = "/proc",
          .attachment = Attachment::machine,
          .metrics = {cpu_load, cpu_busiest_core, cpu_temperature, ram_used, ram_total, game_memory},
          .open = open};
}

}  // namespace ringside
