#include "layer/hooks/hooks.hpp"
#include "layer/hooks/state.hpp"

namespace ringside {
namespace {

// Creation and destruction are reported even while nothing is measured, since a semaphore's kind must be
// known once something is.
VKAPI_ATTR VkResult VKAPI_CALL create_semaphore(VkDevice handle, const VkSemaphoreCreateInfo* info,
                                                const VkAllocationCallbacks* allocator,
                                                VkSemaphore* semaphore) {
  Device& device = device_of(handle);
  const VkResult result = device.vk.CreateSemaphore(handle, info, allocator, semaphore);
  const auto* kind =
      find_in_chain<VkSemaphoreTypeCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  if (result == VK_SUCCESS && kind != nullptr && kind->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE) {
    device.channel->send(events::TimelineCreated{{device.key_of(*semaphore), kind->initialValue}});
  } else if (find_in_chain(info->pNext, VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO) != nullptr) {
    device.signal_origins.distrust();
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_semaphore(VkDevice handle, VkSemaphore semaphore,
                                             const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  if (semaphore != VK_NULL_HANDLE) device.channel->send(events::SemaphoreDestroyed{device.key_of(semaphore)});
  device.vk.DestroySemaphore(handle, semaphore, allocator);
}

// Reported first, because the work that it releases may finish before the call returns.
template <auto next>
VKAPI_ATTR VkResult VKAPI_CALL signal_semaphore(VkDevice handle, const VkSemaphoreSignalInfo* info) {
  Device& device = device_of(handle);
  if (device.measuring())
    device.channel->send(events::HostSignal{{device.key_of(info->semaphore), info->value}, now()});
  return (device.vk.*next)(handle, info);
}

VKAPI_ATTR VkResult VKAPI_CALL import_semaphore(VkDevice handle, const VkImportSemaphoreFdInfoKHR* info) {
  Device& device = device_of(handle);
  if (device.measuring()) device.channel->send(events::SemaphoreLent{device.key_of(info->semaphore)});
  device.signal_origins.distrust();
  return device.vk.ImportSemaphoreFdKHR(handle, info);
}

}  // namespace

Hooks semaphore_hooks() {
  static const Hook hooks[] = {
      {"vkCreateSemaphore", create_semaphore},
      {"vkDestroySemaphore", destroy_semaphore},
      {"vkSignalSemaphore", signal_semaphore<&vk::DeviceCalls::SignalSemaphore>},
      {"vkSignalSemaphoreKHR", signal_semaphore<&vk::DeviceCalls::SignalSemaphoreKHR>},
      {"vkImportSemaphoreFdKHR", import_semaphore}};
  return hooks;
}

}  // namespace ringside
