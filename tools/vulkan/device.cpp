#include "tools/vulkan/device.hpp"

#include <algorithm>

namespace ringside::vk {
namespace {

template <typename Item>
std::uint32_t count_of(const std::vector<Item>& items) {
  return static_cast<std::uint32_t>(items.size());
}

struct SemaphoreArrays {
  explicit SemaphoreArrays(const std::vector<SemaphoreValue>& points) {
    for (const SemaphoreValue& point : points) {
      semaphores.push_back(point.semaphore);
      values.push_back(point.value);
      timeline |= point.value != 0;
    }
  }
  std::vector<VkSemaphore> semaphores;
  std::vector<std::uint64_t> values;
  bool timeline = false;
};

}  // namespace

Device::Device(VkPhysicalDevice physical, const std::vector<std::uint32_t>& families,
               const std::vector<const char*>& extensions, const void* features)
    : gpu(physical) {
  constexpr float priority = 1;
  std::vector<VkDeviceQueueCreateInfo> queues;
  queues.reserve(families.size());
  for (const std::uint32_t family : families) {
    queues.push_back({VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority});
  }
  const VkPhysicalDeviceTimelineSemaphoreFeatures timelines{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = features != nullptr ? features : &timelines,
                                .queueCreateInfoCount = count_of(queues),
                                .pQueueCreateInfos = queues.data(),
                                .enabledExtensionCount = count_of(extensions),
                                .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateDevice(gpu, &info, nullptr, &device), "opening the GPU");
  load(device, vkGetDeviceProcAddr);
  vkGetPhysicalDeviceMemoryProperties(gpu, &memory);
}

Device::~Device() { vkDestroyDevice(device, nullptr); }

VkQueue Device::queue(std::uint32_t family) const {
  VkQueue queue = VK_NULL_HANDLE;
  vkGetDeviceQueue(device, family, 0, &queue);
  return queue;
}

void submit(VkQueue queue, const Submit& batch) {
  const SemaphoreArrays waits(batch.waits), signals(batch.signals);
  const std::vector<VkPipelineStageFlags> stages(batch.waits.size(), batch.waiting_stage);
  const VkTimelineSemaphoreSubmitInfo values{VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                             nullptr,
                                             count_of(waits.values),
                                             waits.values.data(),
                                             count_of(signals.values),
                                             signals.values.data()};
  const VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          waits.timeline || signals.timeline ? &values : nullptr,
                          count_of(waits.semaphores),
                          waits.semaphores.data(),
                          stages.data(),
                          count_of(batch.commands),
                          batch.commands.data(),
                          count_of(signals.semaphores),
                          signals.semaphores.data()};
  check(vkQueueSubmit(queue, 1, &info, batch.fence), "submitting");
}

void wait_and_reset(const Device& device, VkFence fence) {
  check(vkWaitForFences(device.device, 1, &fence, VK_TRUE, UINT64_MAX), "waiting for the GPU");
  check(vkResetFences(device.device, 1, &fence), "resetting a fence");
}

VkSemaphore timeline_semaphore(const Device& device, Objects& objects) {
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE};
  return objects.make(device.CreateSemaphore, device.DestroySemaphore,
                      {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
}

void signal_from_host(const Device& device, SemaphoreValue point) {
  const VkSemaphoreSignalInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, point.semaphore,
                                   point.value};
  check(vkSignalSemaphore(device.device, &info), "signalling a semaphore");
}

}  // namespace ringside::vk
