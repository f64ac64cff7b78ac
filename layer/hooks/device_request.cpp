#include "layer/hooks/device_request.hpp"

#include <functional>
#include <utility>

namespace ringside {

// Nothing if the game's chain has no such struct; otherwise whether the feature is now on.
template <typename Features, typename Field>
std::optional<bool> DeviceRequest::enable_in(VkStructureType type, Field field) {
  const auto* given = find_in_chain<Features>(info.pNext, type);
  if (given == nullptr) return std::nullopt;
  if (std::invoke(field, *given) != VK_FALSE) return true;
  auto* copy = editor_.edit<Features>(type);
  if (copy != nullptr) std::invoke(field, *copy) = VK_TRUE;
  return copy != nullptr;
}

template <typename Features>
bool DeviceRequest::enable_or_add(Features& ours, VkBool32 Features::*feature) {
  if (const auto enabled = enable_in<Features>(ours.sType, feature)) return *enabled;
  ours.*feature = VK_TRUE;
  ours.pNext = const_cast<void*>(std::exchange(info.pNext, &ours));
  return true;
}

// The feature has two structs, and a chain may hold only one of them.
bool DeviceRequest::enable_host_query_reset() {
  using Core = VkPhysicalDeviceVulkan12Features;
  const auto enabled =
      enable_in<Core>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &Core::hostQueryReset);
  return enabled ? *enabled : enable_or_add(reset_, &VkPhysicalDeviceHostQueryResetFeatures::hostQueryReset);
}

// Likewise, the oldest features are either in the chain or beside it.
bool DeviceRequest::enable_vertex_stores() {
  const auto field = [](auto& all) -> auto& { return all.features.vertexPipelineStoresAndAtomics; };
  const auto enabled =
      enable_in<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, field);
  if (enabled) return *enabled;
  if (info.pEnabledFeatures != nullptr) core_ = *info.pEnabledFeatures;
  core_.vertexPipelineStoresAndAtomics = VK_TRUE;
  info.pEnabledFeatures = &core_;
  return true;
}

DeviceRequest::DeviceRequest(const VkDeviceCreateInfo& original, const GpuFacts& gpu, Device& device)
    : info(original), extensions_(original) {
  device.calibrated = gpu.can_calibrate;
  if (gpu.can_calibrate && extensions_.add(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME)) {
    device.hidden_functions.emplace_back("vkGetCalibratedTimestampsEXT");
  }
  if (!device.software && gpu.offers(VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME) && enable_host_query_reset()) {
    device.read_back = ReadBack::host_query;
    if (extensions_.add(VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME))
      device.hidden_functions.emplace_back("vkResetQueryPoolEXT");
  }
  // Only lavapipe's shader clock is known to be the clock of its timestamps.
  device.shader_clock = device.software && gpu.driver_id == VK_DRIVER_ID_MESA_LLVMPIPE &&
                        gpu.offers(VK_KHR_SHADER_CLOCK_EXTENSION_NAME) && enable_vertex_stores() &&
                        enable_or_add(clock_, &VkPhysicalDeviceShaderClockFeaturesKHR::shaderDeviceClock);
  if (device.shader_clock) extensions_.add(VK_KHR_SHADER_CLOCK_EXTENSION_NAME);
  extensions_.put_in(info);
}

}  // namespace ringside
