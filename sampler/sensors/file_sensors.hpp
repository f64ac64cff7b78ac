#pragma once

#include "sampler/sensors/catalogue.hpp"

// Sensors that are one number in one file, as most of sysfs and hwmon are.
namespace ringside {

inline constexpr const char* needs_second_reading = "needs a second reading";
inline constexpr const char* slow_sensors_are_off =
    "reading it can make a game stutter: set slow_sensors=true";

// A file that is read again and again.
class SensorFile {
 public:
  SensorFile(const Host& host, std::string path) : host_(host), path_(std::move(path)) {}

  FileText read() { return host_.read(path_, &kept_); }
  // The number in it times `scale`, or the reason why there is none.
  Reading reading(const SeriesRef& series, Nanos time, double scale = 1);

 private:
  const Host& host_;
  std::string path_;
  Descriptor kept_;
};

// Turns a rising counter into increases.
class Counter {
 public:
  struct Step {
    double increase = 0;
    Nanos elapsed = 0;

    double per_second() const { return increase / to_seconds(elapsed); }
  };

  // Empty at first, and after a reset.
  std::optional<Step> advance(double value, Nanos time);

 private:
  double value_ = 0;
  Nanos time_ = unknown_time;
};

// Turns an energy counter into energy since the first reading, and mean power.
class EnergyMeter {
 public:
  EnergyMeter(SeriesRef energy, SeriesRef power) : energy_(std::move(energy)), power_(std::move(power)) {}

  const SeriesRef& energy() const { return energy_; }
  // `joules` is a reading of the counter itself.
  void add(const Reading& joules, Nanos clock, Batch& out);

 private:
  SeriesRef energy_, power_;  // power may be null
  Counter counter_;
  double total_ = 0;
};

// The folder of the GPU's hwmon files, which need not exist.
std::string hwmon_folder(const SourceSetup& setup);

using FileReader = std::function<void(SensorFile& file, Nanos time, Batch& out)>;

// Each adds a sensor if the file exists, and says whether it does.
bool add_file(SourceSetup& setup, const std::string& path, SensorDemand demand, FileReader read);
bool add_number(SourceSetup& setup, const std::string& path, const Metric& metric, double scale = 1,
                SensorDemand demand = SensorDemand::everything, std::string instance = {});
// From microwatts.
bool add_power_limit(SourceSetup& setup, const std::string& path);
// From a count of milliseconds.
bool add_time_share(SourceSetup& setup, const std::string& path, const Metric& metric, std::string instance);
// gpu.energy and gpu.power, from microjoules.
bool add_energy(SourceSetup& setup, const std::string& path, SensorDemand demand,
                const std::string& instance);

// The default HUD shows only the main reading of a metric.
inline SensorDemand demand_for(std::string_view instance) {
  return instance.empty() ? SensorDemand::summary : SensorDemand::everything;
}

}  // namespace ringside
