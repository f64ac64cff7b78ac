#include <cstring>
#include <span>

#include "layer/loader/chain.hpp"
#include "tests/fake_driver/driver.hpp"

namespace ringside::test::fake {
namespace {

struct Instance {
  std::uintptr_t loader_data = ICD_LOADER_MAGIC;
  std::uintptr_t gpu = ICD_LOADER_MAGIC;
};

std::vector<VkExtensionProperties> listed(std::initializer_list<const char*> names) {
  std::vector<VkExtensionProperties> extensions;
  for (const char* name : names) {
    if (name != nullptr) std::strcpy(extensions.emplace_back().extensionName, name);
  }
  return extensions;
}

VkPhysicalDeviceProperties properties() {
  VkPhysicalDeviceProperties facts{
      VK_API_VERSION_1_3, 1, 0x10005, 0xfa4e, VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, "Fake GPU"};
  facts.limits.timestampPeriod = static_cast<float>(config().options.number("period_ps", 1000)) / 1000;
  return facts;
}

void get_properties(VkPhysicalDevice, VkPhysicalDeviceProperties2* out) {
  out->properties = properties();
  for (auto* link = static_cast<VkBaseOutStructure*>(out->pNext); link != nullptr; link = link->pNext) {
    if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT) {
      reinterpret_cast<VkPhysicalDevicePCIBusInfoPropertiesEXT*>(link)->pciBus =
          static_cast<std::uint32_t>(config().options.number("pci_bus"));
    } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT) {
      auto* nodes = reinterpret_cast<VkPhysicalDeviceDrmPropertiesEXT*>(link);
      nodes->hasRender = VK_TRUE;
      nodes->renderMajor = 226;
      nodes->renderMinor = config().options.number("render_node");
    }
  }
}

std::vector<VkQueueFamilyProperties> families() {
  std::vector<VkQueueFamilyProperties> list;
  for (const char letter : config().families) {
    VkQueueFlags flags = VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT;
    if (letter != 't') flags |= VK_QUEUE_COMPUTE_BIT;
    if (letter == 'g') flags |= VK_QUEUE_GRAPHICS_BIT;
    if (letter == 's') flags = VK_QUEUE_SPARSE_BINDING_BIT;
    const auto bits = static_cast<std::uint32_t>(letter == 'n' ? 0 : config().options.number("bits", 64));
    list.push_back({flags, 4, bits, {1, 1, 1}});
  }
  return list;
}

VkResult create_device(VkPhysicalDevice, const VkDeviceCreateInfo* info, const VkAllocationCallbacks*,
                       VkDevice* handle) {
  auto device = std::make_unique<Device>();
  device->extensions.insert(info->ppEnabledExtensionNames,
                            info->ppEnabledExtensionNames + info->enabledExtensionCount);
  if (config().options.has("refuse_extensions") &&
      device->extensions.contains(VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME)) {
    return VK_ERROR_EXTENSION_NOT_PRESENT;
  }
  const auto* all = find_in_chain<VkPhysicalDeviceVulkan12Features>(
      info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  const auto* one = find_in_chain<VkPhysicalDeviceHostQueryResetFeatures>(
      info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);
  if (one != nullptr && (all != nullptr || find_in_chain(one->pNext, one->sType) != nullptr))
    misuse("a feature given twice");
  device->host_query_reset =
      (all != nullptr && all->hostQueryReset != 0) || (one != nullptr && one->hostQueryReset != 0);
  for (const VkDeviceQueueCreateInfo& wanted :
       std::span(info->pQueueCreateInfos, info->queueCreateInfoCount)) {
    for (std::uint32_t index = 0; index < wanted.queueCount; ++index) {
      Queue& queue = device->queues.emplace_back();
      queue.device = device.get();
      queue.family = wanted.queueFamilyIndex;
      queue.index = index;
      queue.flags = wanted.flags;
    }
  }
  *handle = reinterpret_cast<VkDevice>(device.release());
  return VK_SUCCESS;
}

void get_queue(VkDevice handle, const VkDeviceQueueInfo2* info, VkQueue* out) {
  *out = VK_NULL_HANDLE;
  for (Queue& queue : reinterpret_cast<Device*>(handle)->queues) {
    if (queue.family == info->queueFamilyIndex && queue.index == info->queueIndex &&
        queue.flags == info->flags) {
      *out = reinterpret_cast<VkQueue>(&queue);
    }
  }
}

PFN_vkVoidFunction get_device_function(VkDevice handle, const char* name) {
  const std::pair<std::string_view, std::string_view> needs[] = {
      {"vkResetQueryPoolEXT", VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME},
      {"vkGetCalibratedTimestampsEXT", VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME},
      {"vkQueueSubmit2KHR", VK_KHR_SYNCHRONIZATION_2_EXTENSION_NAME},
      {"vkQueuePresentKHR", VK_KHR_SWAPCHAIN_EXTENSION_NAME},
      {"vkCreateSwapchainKHR", VK_KHR_SWAPCHAIN_EXTENSION_NAME}};
  for (const auto& [function, extension] : needs) {
    if (function == name && !reinterpret_cast<Device*>(handle)->extensions.contains(extension))
      return nullptr;
  }
  return vk_icdGetInstanceProcAddr(VK_NULL_HANDLE, name);
}

void add_gpu_queries(EntryPoints& table) {
  ENTRY_POINT(table, GetPhysicalDeviceProperties, [](auto, auto out) { *out = properties(); });
  ENTRY_POINT(table, GetPhysicalDeviceProperties2, get_properties);
  table["vkGetPhysicalDeviceProperties2KHR"] = table["vkGetPhysicalDeviceProperties2"];
  ENTRY_POINT(table, GetPhysicalDeviceQueueFamilyProperties,
              [](auto, auto count, auto out) { give_list(families(), count, out); });
  ENTRY_POINT(table, GetPhysicalDeviceMemoryProperties, [](auto, VkPhysicalDeviceMemoryProperties* out) {
    constexpr VkMemoryPropertyFlags host =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    *out = {3, {{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0}, {host, 0}, {0, 0}}, 1, {{1U << 31, 0}}};
  });
  ENTRY_POINT(table, GetPhysicalDeviceFeatures, [](auto, auto out) { *out = {}; });
  ENTRY_POINT(table, GetPhysicalDeviceFormatProperties, [](auto, auto, auto out) { *out = {}; });
  ENTRY_POINT(table, GetPhysicalDeviceImageFormatProperties,
              [](auto...) { return VK_ERROR_FORMAT_NOT_SUPPORTED; });
  ENTRY_POINT(table, GetPhysicalDeviceSparseImageFormatProperties,
              [](auto, auto, auto, auto, auto, auto, auto count, auto) { *count = 0; });
  ENTRY_POINT(table, GetPhysicalDeviceCalibrateableTimeDomainsEXT, [](auto, auto count, auto out) {
    return give_list({VK_TIME_DOMAIN_DEVICE_EXT, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT}, count, out);
  });
  ENTRY_POINT(table, EnumerateDeviceExtensionProperties, [](auto, auto, auto count, auto out) {
    const Options& options = config().options;
    return give_list(
        listed(
            {VK_KHR_SWAPCHAIN_EXTENSION_NAME, VK_KHR_SYNCHRONIZATION_2_EXTENSION_NAME,
             VK_KHR_INCREMENTAL_PRESENT_EXTENSION_NAME, VK_EXT_SWAPCHAIN_MAINTENANCE_1_EXTENSION_NAME,
             options.has("pci_bus") ? VK_EXT_PCI_BUS_INFO_EXTENSION_NAME : nullptr,
             options.has("render_node") ? VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME : nullptr,
             options.has("no_host_reset") ? nullptr : VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME,
             options.word("calibration") == "none" ? nullptr : VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME}),
        count, out);
  });
  add_surface_functions(table, static_cast<VkImageUsageFlags>(config().options.number("usage", 0x1f)));
}

}  // namespace

void add_instance_functions(EntryPoints& table) {
  add_gpu_queries(table);
  ENTRY_POINT(table, EnumerateInstanceVersion,
              [](auto version) { return *version = VK_API_VERSION_1_3, VK_SUCCESS; });
  ENTRY_POINT(table, EnumerateInstanceExtensionProperties, [](auto, auto count, auto out) {
    return give_list(listed({"VK_KHR_surface", "VK_EXT_headless_surface", "VK_KHR_xcb_surface",
                             "VK_EXT_swapchain_colorspace", "VK_KHR_get_physical_device_properties2"}),
                     count, out);
  });
  ENTRY_POINT(table, CreateInstance, [](auto, auto, auto out) {
    return *out = reinterpret_cast<VkInstance>(new Instance), VK_SUCCESS;
  });
  ENTRY_POINT(table, DestroyInstance, [](auto handle, auto) { delete reinterpret_cast<Instance*>(handle); });
  ENTRY_POINT(table, EnumeratePhysicalDevices, [](auto handle, auto count, auto out) {
    return give_list({reinterpret_cast<VkPhysicalDevice>(&reinterpret_cast<Instance*>(handle)->gpu)}, count,
                     out);
  });
  // Without this the loader allows no device group.
  ENTRY_POINT(table, EnumeratePhysicalDeviceGroups,
              [](auto, auto count, auto) { return *count = 0, VK_SUCCESS; });
  ENTRY_POINT(table, CreateDevice, create_device);
  ENTRY_POINT(table, DestroyDevice, [](auto handle, auto) {
    const std::unique_ptr<Device> device(reinterpret_cast<Device*>(handle));
    if (!device->objects.empty()) misuse(text("{} objects leaked", device->objects.size()));
  });
  ENTRY_POINT(table, GetDeviceProcAddr, get_device_function);
  ENTRY_POINT(table, GetDeviceQueue2, get_queue);
  ENTRY_POINT(table, GetDeviceQueue, [](auto handle, auto family, auto index, auto out) {
    const VkDeviceQueueInfo2 info{.queueFamilyIndex = family, .queueIndex = index};
    get_queue(handle, &info, out);
  });
}

}  // namespace ringside::test::fake
