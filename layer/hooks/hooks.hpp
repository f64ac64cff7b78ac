#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <string_view>

namespace ringside {

struct Hook {
  template <typename Function>
  Hook(std::string_view vulkan_name, Function* ours)
      : name(vulkan_name), function(reinterpret_cast<PFN_vkVoidFunction>(ours)) {}

  std::string_view name;
  PFN_vkVoidFunction function;
};
using Hooks = std::span<const Hook>;

// Each subject's file lists its own. Everything else goes straight to the next layer.
Hooks instance_hooks(), surface_hooks();
Hooks queue_hooks(), submit_hooks(), present_hooks(), swapchain_hooks(), semaphore_hooks(), slow_call_hooks();

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo*, const VkAllocationCallbacks*,
                                               VkInstance*);
VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice, const VkDeviceCreateInfo*,
                                             const VkAllocationCallbacks*, VkDevice*);
VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice, const VkAllocationCallbacks*);

}  // namespace ringside
