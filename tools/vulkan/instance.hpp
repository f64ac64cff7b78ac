#pragma once

#include <vulkan/vulkan.h>

#include <vector>

#include "overlay/vulkan/objects.hpp"

// Vulkan through the loader, for the programs that play a game's part: the demo, the viewer and the
// self-test.
namespace ringside::vk {

class Instance {
 public:
  explicit Instance(const std::vector<const char*>& extensions = {},
                    std::uint32_t api_version = VK_API_VERSION_1_2);
  ~Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  // Discrete first, software last. Throws when there is none.
  std::vector<VkPhysicalDevice> gpus() const;

  VkInstance handle = VK_NULL_HANDLE;
};

VkPhysicalDeviceProperties properties_of(VkPhysicalDevice gpu);
std::vector<VkQueueFamilyProperties> queue_families_of(VkPhysicalDevice gpu);

}  // namespace ringside::vk
