#include "sampler/base/text.hpp"
#include "sampler/sensors/file_sensors.hpp"

namespace ringside {
namespace {

using namespace metrics;
constexpr SensorDemand summary = SensorDemand::summary, everything = SensorDemand::everything;

// Bonaire, Hawaii, Tonga and Fiji measure power for seconds, holding the power-management lock.
bool has_sleeping_power_sensor(const Gpu& gpu) {
  const std::uint32_t family = gpu.device_id & ~0x1fU;
  return family == 0x6640 || family == 0x67a0 || family == 0x6920 || family == 0x7300;
}

void add_load(SourceSetup& setup, const std::string& device) {
  add_file(setup, device + "/gpu_busy_percent", summary,
           [whole = setup.series(gpu_busy), render = setup.series(engine_busy, "render")](
               SensorFile& file, Nanos time, Batch& out) {
             Reading reading = file.reading(whole, time);
             out.readings.push_back(reading);
             reading.series = render;
             out.readings.push_back(std::move(reading));
           });
  add_number(setup, device + "/vcn_busy_percent", engine_busy, 1, summary, "video");
  add_number(setup, device + "/mem_busy_percent", gpu_memory_busy);
}

void add_memory(SourceSetup& setup, const std::string& device) {
  add_number(setup, device + "/mem_info_vram_used", gpu_memory_used, 1, summary);
  add_number(setup, device + "/mem_info_vram_total", gpu_memory_total, 1, summary);
  add_number(setup, device + "/mem_info_gtt_used", gpu_memory_used, 1, everything, "gtt");
  add_number(setup, device + "/mem_info_gtt_total", gpu_memory_total, 1, everything, "gtt");
  add_file(setup, device + "/ras/umc_err_count", everything,
           [corrected = setup.series(ecc_corrected), uncorrected = setup.series(ecc_uncorrected)](
               SensorFile& file, Nanos time, Batch& out) {
             const FileText counts = file.read();
             for (const auto& [series, key] : {std::pair(corrected, "ce:"), std::pair(uncorrected, "ue:")}) {
               const std::optional<double> count = leading_number(value_after(counts.content, key));
               out.readings.push_back(
                   {series, time, count, count ? "" : reason_for(counts ? ENOENT : counts.error)});
             }
           });
}

// The line with a star, such as "1: 789Mhz *", is the present level.
void add_clock_level(SourceSetup& setup, const std::string& path, const Metric& metric, SensorDemand demand) {
  add_file(setup, path, demand, [series = setup.series(metric)](SensorFile& file, Nanos time, Batch& out) {
    const FileText levels = file.read();
    std::optional<double> clock;
    for (const std::string_view line : split(levels.content, '\n')) {
      if (trim(line).ends_with('*')) clock = leading_number(line.substr(line.find(':') + 1));
    }
    out.readings.push_back({series, time, clock, clock ? "" : reason_for(levels ? ENOENT : levels.error)});
  });
}

void add_power(SourceSetup& setup, const std::string& hwmon) {
  const bool averaged = setup.host.exists(hwmon + "/power1_average");
  const std::string path = hwmon + (averaged ? "/power1_average" : "/power1_input");
  // Only an APU has a northbridge voltage. Its power figure includes the CPU.
  if (setup.host.exists(hwmon + "/in1_input")) {
    setup.add_absent(gpu_power, "this APU reports only its whole package's power");
    add_file(setup, path, summary,
             [series = make_series(cpu_power, Scope::system, setup.source)](SensorFile& file, Nanos time,
                                                                            Batch& out) {
               out.readings.push_back(file.reading(series, time, 1e-6));
             });
  } else if (has_sleeping_power_sensor(*setup.gpu) && !setup.audience.allows_slow_sensors()) {
    setup.add_absent(gpu_power, slow_sensors_are_off);
  } else {
    add_number(setup, path, gpu_power, 1e-6, summary);
  }
  add_power_limit(setup, hwmon + "/power1_cap");
}

// The file counts packets for a second, and gives their largest size, so the figures are upper bounds.
void add_pcie(SourceSetup& setup, const std::string& path) {
  if (!setup.audience.allows_slow_sensors()) {
    if (!setup.host.exists(path)) return;
    setup.add_absent(pcie_received, slow_sensors_are_off);
    setup.add_absent(pcie_sent, slow_sensors_are_off);
    return;
  }
  add_file(setup, path, everything,
           [in = setup.series(pcie_received), sent = setup.series(pcie_sent)](SensorFile& file, Nanos time,
                                                                              Batch& out) {
             const FileText counts = file.read();
             std::string_view rest = counts.content;
             const std::optional<double> packets_in = take_number(rest), packets_out = take_number(rest),
                                         size = take_number(rest);
             for (const auto& [series, packets] : {std::pair(in, packets_in), std::pair(sent, packets_out)}) {
               out.readings.push_back(
                   packets && size ? Reading{series, time, *packets * *size}
                                   : Reading{series, time, {}, reason_for(counts ? ENOENT : counts.error)});
             }
           });
}

void open(SourceSetup& setup) {
  const std::string& device = setup.gpu->device_path;
  const std::string hwmon = hwmon_folder(setup);
  add_load(setup, device);
  add_memory(setup, device);
  if (!add_number(setup, hwmon + "/freq1_input", gpu_clock, 1e-6, summary)) {
    add_clock_level(setup, device + "/pp_dpm_sclk", gpu_clock, summary);
  }
  if (!add_number(setup, hwmon + "/freq2_input", gpu_memory_clock, 1e-6)) {
    add_clock_level(setup, device + "/pp_dpm_mclk", gpu_memory_clock, everything);
  }
  add_number(setup, hwmon + "/temp1_input", gpu_temperature, 1e-3, summary);
  add_number(setup, hwmon + "/temp2_input", gpu_temperature, 1e-3, everything, "junction");
  add_number(setup, hwmon + "/temp3_input", gpu_temperature, 1e-3, everything, "memory");
  add_number(setup, hwmon + "/in0_input", gpu_voltage);
  add_number(setup, hwmon + "/fan1_input", gpu_fan);
  add_power(setup, hwmon);
  add_pcie(setup, device + "/pcie_bw");
}

}  // namespace

SourceKind amdgpu_source() {
  return {.name = "amdgpu",
          .description = "An AMD GPU's files in sysfs and hwmon.",
          .needs = "the amdgpu or radeon driver",
          .drivers = {"amdgpu", "radeon"},
          .metrics = {gpu_busy, engine_busy, gpu_memory_busy, gpu_memory_used, gpu_memory_total, gpu_clock,
                      gpu_memory_clock, gpu_temperature, gpu_voltage, gpu_fan, gpu_power, gpu_power_limit,
                      cpu_power, pcie_received, pcie_sent, ecc_corrected, ecc_uncorrected},
          .open = open};
}

}  // namespace ringside
