#include <drm.h>

#include <cerrno>

#include "sampler/base/text.hpp"
#include "sampler/sensors/intel_sensors.hpp"

namespace ringside {
namespace {

using namespace metrics;

// The kernel's interface, which Debian 12's headers predate.
struct DeviceQuery {
  std::uint64_t extensions;
  std::uint32_t query, size;
  std::uint64_t data;
  std::array<std::uint64_t, 2> reserved;
};
struct MemoryRegion {
  std::uint16_t memory_class, instance;
  std::uint32_t smallest_page;
  std::uint64_t total, used;
  std::array<std::uint64_t, 8> rest;
};
constexpr unsigned long device_query = DRM_IOWR(DRM_COMMAND_BASE, DeviceQuery);
constexpr std::uint32_t memory_regions = 1;
constexpr std::uint16_t video_memory = 1;

int query_memory(const Host& host, const Descriptor& node, VideoMemory& memory) {
  struct {
    std::uint32_t count, padding;
    std::array<MemoryRegion, 8> regions;
  } reply{};
  // The first call gives the size, which the second must repeat exactly.
  DeviceQuery query{.query = memory_regions, .data = reinterpret_cast<std::uintptr_t>(&reply)};
  if (const int error = host.ioctl(node, device_query, &query)) return error;
  if (query.size > sizeof reply) return EOVERFLOW;
  if (const int error = host.ioctl(node, device_query, &query)) return error;
  for (const MemoryRegion& region : reply.regions) {
    if (region.memory_class != video_memory) continue;
    memory.total += region.total;
    memory.used += region.used;
  }
  return 0;
}

void add_gt(SourceSetup& setup, const std::string& folder, const std::string& gt) {
  add_number(setup, folder + "/freq0/act_freq", gpu_clock, 1, demand_for(gt), gt);
  add_number(setup, folder + "/freq0/cur_freq", gpu_clock_requested, 1, SensorDemand::everything, gt);
  add_time_share(setup, folder + "/gtidle/idle_residency_ms", gpu_rc6, gt);
  add_throttle_reasons(setup, folder + "/freq0/throttle", "status", "reason_", gt);
}

// Channel 1 is the whole card and channel 2 its GPU package. Some cards have only the second.
void add_hwmon(SourceSetup& setup, const std::string& hwmon) {
  constexpr SensorDemand summary = SensorDemand::summary, everything = SensorDemand::everything;
  const std::string package = add_energy(setup, hwmon + "/energy1_input", summary, "") ? "package" : "";
  add_energy(setup, hwmon + "/energy2_input", demand_for(package), package);
  for (const char* limit : {"/power1_max", "/power1_cap", "/power2_max", "/power2_cap"}) {
    if (add_power_limit(setup, hwmon + limit)) break;
  }
  add_number(setup, hwmon + "/temp2_input", gpu_temperature, 1e-3, summary);
  add_number(setup, hwmon + "/temp3_input", gpu_temperature, 1e-3, everything, "memory");
  add_number(setup, hwmon + "/in1_input", gpu_voltage);
  add_number(setup, hwmon + "/fan1_input", gpu_fan);
  add_number(setup, hwmon + "/fan2_input", gpu_fan, 1, everything, "2");
  add_number(setup, hwmon + "/fan3_input", gpu_fan, 1, everything, "3");
}

void open(SourceSetup& setup) {
  for (const std::string& tile : setup.host.numbered(setup.gpu->device_path, "tile")) {
    const std::string folder = text("{}/{}", setup.gpu->device_path, tile);
    for (const std::string& gt : setup.host.numbered(folder, "gt")) {
      add_gt(setup, text("{}/{}", folder, gt), gt_instance(gt));
    }
  }
  const std::string hwmon = hwmon_folder(setup);
  if (!setup.host.exists(hwmon)) return;
  add_hwmon(setup, hwmon);
  add_video_memory(setup, query_memory);
}

}  // namespace

SourceKind xe_source() {
  return {
      .name = "xe",
      .description = "An Intel GPU's files in sysfs, for each GT, and a discrete card's hwmon and memory.",
      .needs = "the xe driver; for power, temperature and memory, a discrete card",
      .drivers = {"xe"},
      .metrics = intel_metrics(),
      .open = open};
}

}  // namespace ringside
