#include <algorithm>

#include "layer/hooks/hooks.hpp"
#include "layer/hooks/state.hpp"

namespace ringside {
namespace {

// A function that the next layer lacks stays missing.
PFN_vkVoidFunction hook_or(PFN_vkVoidFunction next, std::string_view name,
                           std::initializer_list<Hooks> subjects) {
  if (next == nullptr) return nullptr;
  for (const Hooks hooks : subjects) {
    for (const Hook& hook : hooks) {
      if (hook.name == name) return hook.function;
    }
  }
  return next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char* name) {
  const Hook always[] = {{"vkGetDeviceProcAddr", get_device_function}, {"vkDestroyDevice", destroy_device}};
  const Device& device = device_of(handle);
  const PFN_vkVoidFunction next = device.next(handle, name);
  if (device.channel == nullptr) return hook_or(next, name, {always});
  if (std::count(device.hidden_functions.begin(), device.hidden_functions.end(), name) > 0) return nullptr;
  return hook_or(next, name,
                 {always, queue_hooks(), submit_hooks(), present_hooks(), swapchain_hooks(),
                  semaphore_hooks(), slow_call_hooks()});
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle, const char* name) {
  const Hook always[] = {{"vkGetInstanceProcAddr", get_instance_function},
                         {"vkGetDeviceProcAddr", get_device_function},
                         {"vkCreateInstance", create_instance},
                         {"vkCreateDevice", create_device}};
  for (const Hook& hook : always) {
    if (hook.name == name) return hook.function;
  }
  const Instance* const instance = handle != VK_NULL_HANDLE ? instances.find(dispatch_key(handle)) : nullptr;
  if (instance == nullptr) return nullptr;
  return hook_or(instance->next(handle, name), name, {instance_hooks(), surface_hooks()});
}

}  // namespace
}  // namespace ringside

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  constexpr std::uint32_t our_version = 2;
  if (pVersionStruct->loaderLayerInterfaceVersion < our_version) return VK_ERROR_INITIALIZATION_FAILED;
  pVersionStruct->loaderLayerInterfaceVersion = our_version;
  pVersionStruct->pfnGetInstanceProcAddr = ringside::get_instance_function;
  pVersionStruct->pfnGetDeviceProcAddr = ringside::get_device_function;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
