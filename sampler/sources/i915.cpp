#include <i915_drm.h>

#include <algorithm>

#include "sampler/base/text.hpp"
#include "sampler/sensors/intel_sensors.hpp"

namespace ringside {
namespace {

using namespace metrics;

int query_memory(const Host& host, const Descriptor& node, VideoMemory& memory) {
  // The reply is a count in a 16-byte header, which must come in as zeros, and then the regions.
  struct {
    std::array<std::uint32_t, 4> header;
    std::array<drm_i915_memory_region_info, 8> regions;
  } reply{};
  drm_i915_query_item item{.query_id = DRM_I915_QUERY_MEMORY_REGIONS,
                           .length = sizeof reply,
                           .data_ptr = reinterpret_cast<std::uintptr_t>(&reply)};
  drm_i915_query query{.num_items = 1, .items_ptr = reinterpret_cast<std::uintptr_t>(&item)};
  if (const int error = host.ioctl(node, DRM_IOCTL_I915_QUERY, &query)) return error;
  if (item.length < 0) return -item.length;
  for (const auto& region : reply.regions) {
    if (region.region.memory_class != I915_MEMORY_CLASS_DEVICE) continue;
    memory.total += region.probed_size;
    memory.used += region.probed_size - std::min(region.unallocated_size, region.probed_size);
  }
  return 0;
}

void open(SourceSetup& setup) {
  const std::string& card = setup.gpu->card_path;
  const std::vector<std::string> gts = setup.host.numbered(card + "/gt", "gt");
  for (const std::string& name : gts) {
    const std::string folder = text("{}/gt/{}", card, name), gt = gt_instance(name);
    add_number(setup, folder + "/rps_act_freq_mhz", gpu_clock, 1, demand_for(gt), gt);
    add_number(setup, folder + "/rps_cur_freq_mhz", gpu_clock_requested, 1, SensorDemand::everything, gt);
    add_time_share(setup, folder + "/rc6_residency_ms", gpu_rc6, gt);
    add_throttle_reasons(setup, folder, "throttle_reason_status", "throttle_reason_", gt);
  }
  if (gts.empty()) {
    add_number(setup, card + "/gt_act_freq_mhz", gpu_clock, 1, SensorDemand::summary);
    add_number(setup, card + "/gt_cur_freq_mhz", gpu_clock_requested);
    add_time_share(setup, card + "/power/rc6_residency_ms", gpu_rc6, "");
  }

  // Only discrete cards have hwmon.
  const std::string hwmon = hwmon_folder(setup);
  if (!setup.host.exists(hwmon)) return;
  add_energy(setup, hwmon + "/energy1_input", SensorDemand::summary, "");
  add_power_limit(setup, hwmon + "/power1_max");
  add_number(setup, hwmon + "/temp1_input", gpu_temperature, 1e-3, SensorDemand::summary);
  add_number(setup, hwmon + "/in0_input", gpu_voltage);
  add_number(setup, hwmon + "/fan1_input", gpu_fan);
  add_video_memory(setup, query_memory);
}

}  // namespace

SourceKind i915_source() {
  return {
      .name = "i915",
      .description = "An Intel GPU's files in sysfs, for each GT, and a discrete card's hwmon and memory.",
      .needs = "the i915 driver; for power, temperature and memory, a discrete card",
      .drivers = {"i915"},
      .metrics = intel_metrics(),
      .open = open};
}

}  // namespace ringside
