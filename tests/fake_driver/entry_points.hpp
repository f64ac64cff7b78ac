#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

// For the fake driver and the shim, which both implement Vulkan functions.
namespace ringside::test {

using EntryPoints = std::map<std::string, PFN_vkVoidFunction, std::less<>>;

// Adds a lambda as a Vulkan function, checking its signature.
#define ENTRY_POINT(table, name, ...) \
  (table)["vk" #name] = reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vk##name>(__VA_ARGS__))

template <typename Item>
VkResult give_list(const std::vector<Item>& items, std::uint32_t* count, Item* out) {
  const auto size = static_cast<std::uint32_t>(items.size());
  *count = out != nullptr ? std::min(*count, size) : size;
  if (out != nullptr) std::copy_n(items.begin(), *count, out);
  return *count < size ? VK_INCOMPLETE : VK_SUCCESS;
}

// In a 32-bit program handles are 64-bit integers. Ours use the upper half, so that truncating one shows.
template <typename Object, typename Handle>
Object* object_of(Handle handle) {
  if constexpr (std::is_pointer_v<Handle>) {
    return (Object*)handle;
  } else {
    return (Object*)(std::uintptr_t)(handle >> 32);
  }
}
template <typename Handle>
Handle handle_of(const void* object) {
  if constexpr (std::is_pointer_v<Handle>) {
    return (Handle)object;
  } else {
    return Handle{(std::uintptr_t)object} << 32;
  }
}

// A headless surface that allows every format, colour space, rotation and present mode.
inline void add_surface_functions(EntryPoints& table, VkImageUsageFlags usage) {
  static VkImageUsageFlags supported_usage = 0;
  supported_usage = usage;
  ENTRY_POINT(table, CreateHeadlessSurfaceEXT, [](auto, auto, auto, auto out) {
    return *out = handle_of<VkSurfaceKHR>(new char), VK_SUCCESS;
  });
  table["vkCreateXcbSurfaceKHR"] = table["vkCreateHeadlessSurfaceEXT"];
  ENTRY_POINT(table, DestroySurfaceKHR, [](auto, auto surface, auto) { delete object_of<char>(surface); });
  ENTRY_POINT(table, GetPhysicalDeviceSurfaceSupportKHR, [](auto, auto, auto, VkBool32* supported) {
    *supported = VK_TRUE;
    return VK_SUCCESS;
  });
  ENTRY_POINT(table, GetPhysicalDeviceSurfaceCapabilitiesKHR, [](auto, auto, VkSurfaceCapabilitiesKHR* out) {
    *out = {2,
            8,
            {UINT32_MAX, UINT32_MAX},
            {1, 1},
            {8192, 8192},
            2,
            0xff,
            VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
            0xf,
            supported_usage};
    return VK_SUCCESS;
  });
  ENTRY_POINT(table, GetPhysicalDeviceSurfaceFormatsKHR, [](auto, auto, auto count, auto out) {
    std::vector<VkSurfaceFormatKHR> formats;
    for (const auto format : {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_R8G8B8A8_UNORM,
                              VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_FORMAT_A2R10G10B10_UNORM_PACK32,
                              VK_FORMAT_R16G16B16A16_SFLOAT}) {
      for (const auto space : {VK_COLOR_SPACE_SRGB_NONLINEAR_KHR, VK_COLOR_SPACE_HDR10_ST2084_EXT,
                               VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT, VK_COLOR_SPACE_PASS_THROUGH_EXT}) {
        formats.push_back({format, space});
      }
    }
    return give_list(formats, count, out);
  });
  ENTRY_POINT(table, GetPhysicalDeviceSurfacePresentModesKHR, [](auto, auto, auto count, auto out) {
    return give_list({VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_IMMEDIATE_KHR, VK_PRESENT_MODE_MAILBOX_KHR},
                     count, out);
  });
}

}  // namespace ringside::test
