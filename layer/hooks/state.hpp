#pragma once

#include <vulkan/vk_layer.h>

#include "layer/loader/chain.hpp"
#include "layer/session/session.hpp"
#include "sampler/base/log.hpp"

// What the layer keeps for each of the game's instances and devices.
namespace ringside {

struct Instance {
  VkInstance handle = VK_NULL_HANDLE;
  std::uint32_t api_version = VK_API_VERSION_1_0;
  std::string engine;
  PFN_vkGetInstanceProcAddr next = nullptr;
  // Fetched at creation: later, the end of the chain may lead back to its start.
  PFN_vkDestroyInstance DestroyInstance = nullptr;
  PFN_vkEnumerateDeviceExtensionProperties EnumerateDeviceExtensionProperties = nullptr;
  PFN_vkGetPhysicalDeviceProperties GetPhysicalDeviceProperties = nullptr;
  PFN_vkGetPhysicalDeviceProperties2 GetPhysicalDeviceProperties2 = nullptr;
  PFN_vkGetPhysicalDeviceMemoryProperties GetPhysicalDeviceMemoryProperties = nullptr;
  PFN_vkGetPhysicalDeviceQueueFamilyProperties GetPhysicalDeviceQueueFamilyProperties = nullptr;
  PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT GetPhysicalDeviceCalibrateableTimeDomainsEXT = nullptr;
  PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR GetPhysicalDeviceSurfaceCapabilitiesKHR = nullptr;
  PFN_vkDestroySurfaceKHR DestroySurfaceKHR = nullptr;
  PFN_vkVoidFunction CreateXlibSurfaceKHR = nullptr, CreateXcbSurfaceKHR = nullptr,
                     CreateWaylandSurfaceKHR = nullptr;
};

struct Device : TimedDevice {
  ~Device() { queue_table.clear(); }

  Channel* channel = nullptr;  // null when the device only passes through
  std::shared_ptr<Compositor> compositor;
  HandleTable<Queue> queue_table;
  bool incremental_present = false;

  std::shared_ptr<Session> session;
  PFN_vkGetDeviceProcAddr next = nullptr;
  const Instance* instance = nullptr;
  VkPhysicalDevice gpu = VK_NULL_HANDLE;
  Subject subject;
  GpuIdentity identity;
  std::vector<VkQueueFamilyProperties> families;
  std::vector<std::string_view> hidden_functions;  // of extensions that only we enabled
  bool spans_gpus = false;
  bool imageless_framebuffers = false;
  bool has_compute_only_queue = false;

  std::mutex queues_mutex;
  std::vector<std::unique_ptr<Queue>> queues;

  bool measuring() const {
    return channel->measuring.load(std::memory_order_acquire) && !lost.load(std::memory_order_relaxed);
  }
};

inline HandleTable<Instance> instances;
inline HandleTable<Device> devices;

inline Instance& instance_of(const void* dispatchable) { return instances.at(dispatch_key(dispatchable)); }
inline Device& device_of(const void* dispatchable) { return devices.at(dispatch_key(dispatchable)); }

// Runs work of ours that the game's call must not notice, however it ends. Returns whether it was done.
template <typename Work>
bool quietly(Work work) noexcept {
  if (Session::in_forked_child()) return false;
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    log::warn(error.what());
    return false;
  }
}

}  // namespace ringside
