#pragma once

#include "sampler/sensors/file_sensors.hpp"

// What i915 and xe have in common.
namespace ringside {

// Empty for the first GT, which gives the GPU's main readings.
std::string gt_instance(const std::string& folder_name);

// `folder` holds the file `status` and one named `prefix` and a reason for each reason.
void add_throttle_reasons(SourceSetup& setup, const std::string& folder, const std::string& status,
                          std::string_view prefix, const std::string& gt);

struct VideoMemory {
  std::uint64_t total = 0, used = 0;
};
// Asks the driver through the render node. `query` returns errno or 0.
void add_video_memory(SourceSetup& setup, int (*query)(const Host&, const Descriptor&, VideoMemory&));

std::vector<Metric> intel_metrics();

}  // namespace ringside
