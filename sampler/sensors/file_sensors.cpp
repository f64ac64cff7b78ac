#include "sampler/sensors/file_sensors.hpp"

#include <algorithm>

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

// i915 extends a register that wraps within minutes, and only when it is read.
constexpr Nanos longest_energy_gap = 120 * second;

}  // namespace

Reading SensorFile::reading(const SeriesRef& series, Nanos time, double scale) {
  const FileText file = read();
  if (!file) return {series, time, {}, reason_for(file.error)};
  std::string_view digits = trim(file.content);
  const bool negative = digits.starts_with('-');
  digits.remove_prefix(negative ? 1 : 0);
  const auto number = take_number(digits);
  if (!number || !digits.empty()) return {series, time, {}, "the driver gave no number"};
  // Dividing by 1000 is exact where multiplying by 0.001 is not.
  const double value =
      scale < 1 ? static_cast<double>(*number) / (1 / scale) : static_cast<double>(*number) * scale;
  return {series, time, negative ? -value : value};
}

std::optional<Counter::Step> Counter::advance(double value, Nanos time) {
  const double before = std::exchange(value_, value);
  const Nanos since = std::exchange(time_, time);
  if (!known(since) || time <= since || value < before) return std::nullopt;
  return Step{value - before, time - since};
}

void EnergyMeter::add(const Reading& joules, Nanos clock, Batch& out) {
  auto step = joules.value ? counter_.advance(*joules.value, clock) : std::nullopt;
  if (step && step->elapsed > longest_energy_gap) step.reset();
  if (step) total_ += step->increase;
  out.readings.push_back(joules.value ? Reading{energy_, joules.time, total_} : joules);
  if (!power_) return;
  out.readings.push_back(
      step ? Reading{power_, joules.time, step->per_second()}
           : Reading{power_, joules.time, {}, joules.value ? needs_second_reading : joules.reason});
}

bool add_file(SourceSetup& setup, const std::string& path, SensorDemand demand, FileReader read) {
  if (!setup.host.exists(path)) return false;
  const auto sample = [reader = std::move(read), file = std::make_shared<SensorFile>(setup.host, path)](
                          Nanos time, Batch& out) { reader(*file, time, out); };
  setup.sensors.push_back({path.substr(path.rfind('/') + 1), demand, 0, sample});
  return true;
}

std::string hwmon_folder(const SourceSetup& setup) {
  const std::string parent = setup.gpu->device_path + "/hwmon";
  for (const std::string& name : setup.host.numbered(parent, "hwmon")) {
    std::string folder = text("{}/{}", parent, name);
    if (setup.host.line(folder + "/name").find("_gt") == std::string::npos) return folder;
  }
  return parent + "/hwmon0";
}

bool add_number(SourceSetup& setup, const std::string& path, const Metric& metric, double scale,
                SensorDemand demand, std::string instance) {
  return add_file(
      setup, path, demand,
      [scale, series = setup.series(metric, std::move(instance))](SensorFile& file, Nanos time, Batch& out) {
        out.readings.push_back(file.reading(series, time, scale));
      });
}

bool add_power_limit(SourceSetup& setup, const std::string& path) {
  return add_file(
      setup, path, SensorDemand::everything,
      [series = setup.series(metrics::gpu_power_limit)](SensorFile& file, Nanos time, Batch& out) {
        const Reading watts = file.reading(series, time, 1e-6);
        out.readings.push_back(watts.value == 0 ? Reading{series, time, {}, "no limit is set"} : watts);
      });
}

bool add_time_share(SourceSetup& setup, const std::string& path, const Metric& metric, std::string instance) {
  return add_file(
      setup, path, SensorDemand::everything,
      [&host = setup.host, counter = Counter(), series = setup.series(metric, std::move(instance))](
          SensorFile& file, Nanos time, Batch& out) mutable {
        Reading reading = file.reading(series, time);
        if (reading.value) {
          const auto step = counter.advance(*reading.value, host.now());
          reading = step ? Reading{series, time, std::min(step->per_second() / 10, 100.0)}
                         : Reading{series, time, {}, needs_second_reading};
        }
        out.readings.push_back(std::move(reading));
      });
}

bool add_energy(SourceSetup& setup, const std::string& path, SensorDemand demand,
                const std::string& instance) {
  const EnergyMeter fresh(setup.series(metrics::gpu_energy, instance),
                          setup.series(metrics::gpu_power, instance));
  return add_file(setup, path, demand,
                  [&host = setup.host, meter = fresh](SensorFile& file, Nanos time, Batch& out) mutable {
                    const Reading joules = file.reading(meter.energy(), time, 1e-6);
                    meter.add(joules, host.now(), out);
                  });
}

}  // namespace ringside
