#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace ringside::vk {

// What the values written to a swapchain mean. The numbers are the shaders'.
enum class Encoding : std::uint32_t { srgb, linear, scrgb, hdr10 };

// How a pixel lies in memory, for blending outside a render pass. The numbers are the shaders'.
enum class Packing : std::uint32_t { rgba8, bgra8, rgb10, bgr10, rgba16_float, rgba16 };

// How the HUD gets into an image.
enum class Method : std::uint8_t {
  quad,       // drawn over it
  copy_back,  // its area is copied out, blended by a compute shader and copied back
  copy_over,  // the same for an image that cannot be read, so the HUD is opaque
};

// A swapchain as the HUD sees it.
struct Target {
  VkFormat format = VK_FORMAT_UNDEFINED;
  VkColorSpaceKHR color_space = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR;
  VkExtent2D size{};
  VkImageUsageFlags usage = 0;
  VkSurfaceTransformFlagBitsKHR transform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR;
  bool mutable_format = false;
  std::vector<VkImage> images;
};

std::optional<Packing> packing_of(VkFormat format);

// Empty when a queue with these abilities cannot draw on the target.
std::optional<Method> method_for(const Target& target, VkQueueFlags queue);

Encoding encoding_for(const Target& target, Method method);

}  // namespace ringside::vk
