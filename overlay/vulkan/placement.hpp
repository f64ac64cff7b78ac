#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>

namespace ringside::vk {

// Where the HUD lies in a swapchain's images, which may be rotated or mirrored from what the player sees.
struct Placement {
  VkRect2D area{};  // in the image; empty when nothing fits
  // The HUD's texel at the area's first pixel, and how it moves with a step in x and in y.
  std::array<std::int32_t, 2> first_texel{}, step_x{}, step_y{};
};

// An image's size as the player sees it.
VkExtent2D upright_size(VkExtent2D image, VkSurfaceTransformFlagBitsKHR transform);

// `anchor` runs from (0, 0), the top left as the player sees it, to (1, 1).
Placement place_hud(VkExtent2D hud, VkExtent2D image, VkSurfaceTransformFlagBitsKHR transform,
                    std::array<float, 2> anchor, std::uint32_t margin);

}  // namespace ringside::vk
