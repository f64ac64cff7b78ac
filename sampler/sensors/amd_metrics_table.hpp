#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ringside {

// amdgpu's gpu_metrics file, in °C, %, W, MHz, RPM and bytes a second. What a chip lacks is empty.
struct AmdMetricsTable {
  using Value = std::optional<double>;

  int format = 0, content = 0;
  Value temperature, junction_temperature, memory_temperature, soc_temperature;
  Value busy, memory_busy, video_busy;  // empty too where the unit depends on the firmware
  Value power, package_power;           // an APU's package includes its CPU
  Value energy_steps;                   // the size of a step depends on the chip
  Value clock, memory_clock, fan;
  Value ram_reads, ram_writes;

  // Each chip has one of these three ways to tell what holds its clock down.
  enum Limit { power_limit, current_limit, thermal_limit, other_limit, limit_count };
  std::optional<std::array<bool, limit_count>> limited;
  std::optional<std::array<double, limit_count>> limited_count;  // rises while the limit holds
  std::optional<bool> limited_somehow;
};

// Empty for a damaged table or a version other than 1.0 to 1.3, 2.0 to 2.4 and 3.0.
std::optional<AmdMetricsTable> decode_amd_metrics(std::string_view bytes);

}  // namespace ringside
