#include "layer/hooks/hooks.hpp"
#include "layer/hooks/state.hpp"

namespace ringside {
namespace {

// VK_DEVICE_QUEUE_CREATE_INTERNALLY_SYNCHRONIZED_BIT_KHR, which older headers lack.
constexpr VkDeviceQueueCreateFlags internally_synchronised = 0x4;

std::string why_unmeasurable(const Device& device, const VkQueueFamilyProperties& family) {
  if (device.spans_gpus) return "the device spans several GPUs";
  if (family.timestampValidBits == 0 || !(device.tick_nanos > 0)) return "this queue has no timestamps";
  // RADV's sparse-binding queue claims to have timestamps, and crashes when one is recorded.
  constexpr VkQueueFlags no_commands = VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT;
  constexpr VkQueueFlags writes_timestamps = 0x17f & ~no_commands;  // up to video, and optical flow
  if ((family.queueFlags & writes_timestamps) == 0) return "this queue has no timestamps";
  const bool can_copy_queries = (family.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) != 0;
  if (device.read_back == ReadBack::mapped_memory && !can_copy_queries)
    return "this queue's timestamps cannot be reset";
  return {};
}

// Only the queues that the game asks for are registered, each once.
void register_queue(Device& device, VkQueue handle, std::uint32_t family, VkDeviceQueueCreateFlags flags) {
  if (handle == VK_NULL_HANDLE) return;
  quietly([&] {
    const std::lock_guard lock(device.queues_mutex);
    if (device.queue_table.find(bits_of(handle)) != nullptr) return;
    const VkQueueFamilyProperties& facts = device.families.at(family);
    Queue& queue = *device.queues.emplace_back(std::make_unique<Queue>(device, handle, family, facts));
    queue.unmeasurable = why_unmeasurable(device, facts);
    queue.concurrent = (flags & internally_synchronised) != 0;
    device.session->sampler.add_queue(queue);
    device.queue_table.insert(bits_of(handle), &queue);
  });
}

VKAPI_ATTR void VKAPI_CALL get_queue(VkDevice handle, std::uint32_t family, std::uint32_t index,
                                     VkQueue* queue) {
  Device& device = device_of(handle);
  device.vk.GetDeviceQueue(handle, family, index, queue);
  register_queue(device, *queue, family, 0);
}

VKAPI_ATTR void VKAPI_CALL get_queue2(VkDevice handle, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  Device& device = device_of(handle);
  device.vk.GetDeviceQueue2(handle, info, queue);
  register_queue(device, *queue, info->queueFamilyIndex, info->flags);
}

}  // namespace

Hooks queue_hooks() {
  static const Hook hooks[] = {{"vkGetDeviceQueue", get_queue}, {"vkGetDeviceQueue2", get_queue2}};
  return hooks;
}

}  // namespace ringside
