#pragma once

#include <vector>

#include "tools/vulkan/instance.hpp"

namespace ringside::vk {

// A device with one queue of each given family. Objects made on it must go first.
class Device : public Context {
 public:
  // Timeline semaphores are enabled unless `features` gives a chain of its own.
  Device(VkPhysicalDevice physical, const std::vector<std::uint32_t>& families,
         const std::vector<const char*>& extensions = {}, const void* features = nullptr);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  VkQueue queue(std::uint32_t family) const;

  VkPhysicalDevice gpu;
};

struct SemaphoreValue {
  VkSemaphore semaphore = VK_NULL_HANDLE;
  std::uint64_t value = 0;  // of a timeline semaphore
};

struct Submit {
  std::vector<VkCommandBuffer> commands;
  std::vector<SemaphoreValue> waits, signals;
  VkFence fence = VK_NULL_HANDLE;
  VkPipelineStageFlags waiting_stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
};
void submit(VkQueue queue, const Submit& batch);

// Waits for a fence, and resets it.
void wait_and_reset(const Device& device, VkFence fence);

VkSemaphore timeline_semaphore(const Device& device, Objects& objects);
void signal_from_host(const Device& device, SemaphoreValue point);

}  // namespace ringside::vk
