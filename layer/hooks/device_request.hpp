#pragma once

#include "layer/hooks/extension_list.hpp"
#include "layer/hooks/gpu_facts.hpp"

namespace ringside {

// A copy of the game's create call, with what timing needs added. It tells `device` what that allows.
class DeviceRequest {
 public:
  DeviceRequest(const VkDeviceCreateInfo& original, const GpuFacts& gpu, Device& device);

  VkDeviceCreateInfo info;

 private:
  template <typename Features, typename Field>
  std::optional<bool> enable_in(VkStructureType type, Field field);
  template <typename Features>
  bool enable_or_add(Features& ours, VkBool32 Features::*feature);
  bool enable_host_query_reset();
  bool enable_vertex_stores();

  ExtensionList extensions_;
  ChainEditor editor_{info.pNext};
  VkPhysicalDeviceHostQueryResetFeatures reset_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES};
  VkPhysicalDeviceShaderClockFeaturesKHR clock_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR};
  VkPhysicalDeviceFeatures core_{};
};

}  // namespace ringside
