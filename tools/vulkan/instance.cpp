#include "tools/vulkan/instance.hpp"

#include <algorithm>

namespace ringside::vk {

Instance::Instance(const std::vector<const char*>& extensions, std::uint32_t api_version) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = api_version};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateInstance(&info, nullptr, &handle), "starting");
}

Instance::~Instance() { vkDestroyInstance(handle, nullptr); }

std::vector<VkPhysicalDevice> Instance::gpus() const {
  auto gpus = enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, handle);
  if (gpus.empty()) throw std::runtime_error("Vulkan finds no GPU. Install its driver, or Mesa's lavapipe.");
  const auto rank = [](VkPhysicalDevice gpu) {
    const VkPhysicalDeviceType type = properties_of(gpu).deviceType;
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 0 : type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 2 : 1;
  };
  std::stable_sort(gpus.begin(), gpus.end(), [&](auto left, auto right) { return rank(left) < rank(right); });
  return gpus;
}

VkPhysicalDeviceProperties properties_of(VkPhysicalDevice gpu) {
  VkPhysicalDeviceProperties properties{};
  vkGetPhysicalDeviceProperties(gpu, &properties);
  return properties;
}

std::vector<VkQueueFamilyProperties> queue_families_of(VkPhysicalDevice gpu) {
  return enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, gpu);
}

}  // namespace ringside::vk
