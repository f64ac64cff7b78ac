#include "overlay/vulkan/target.hpp"

namespace ringside::vk {
namespace {

bool encodes_srgb_itself(VkFormat format) {
  return format == VK_FORMAT_B8G8R8A8_SRGB || format == VK_FORMAT_R8G8B8A8_SRGB ||
         format == VK_FORMAT_A8B8G8R8_SRGB_PACK32 || format == VK_FORMAT_R8G8B8_SRGB ||
         format == VK_FORMAT_B8G8R8_SRGB;
}

}  // namespace

std::optional<Packing> packing_of(VkFormat format) {
  switch (format) {
    case VK_FORMAT_R8G8B8A8_UNORM:
    case VK_FORMAT_R8G8B8A8_SRGB:
    case VK_FORMAT_A8B8G8R8_UNORM_PACK32:
    case VK_FORMAT_A8B8G8R8_SRGB_PACK32:
      return Packing::rgba8;
    case VK_FORMAT_B8G8R8A8_UNORM:
    case VK_FORMAT_B8G8R8A8_SRGB:
      return Packing::bgra8;
    case VK_FORMAT_A2B10G10R10_UNORM_PACK32:
      return Packing::rgb10;
    case VK_FORMAT_A2R10G10B10_UNORM_PACK32:
      return Packing::bgr10;
    case VK_FORMAT_R16G16B16A16_SFLOAT:
      return Packing::rgba16_float;
    case VK_FORMAT_R16G16B16A16_UNORM:
      return Packing::rgba16;
    default:
      return std::nullopt;
  }
}

std::optional<Method> method_for(const Target& target, VkQueueFlags queue) {
  const auto allows = [&](VkImageUsageFlags usage) { return (target.usage & usage) != 0; };
  if ((queue & VK_QUEUE_GRAPHICS_BIT) != 0 && allows(VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT))
    return Method::quad;
  if ((queue & VK_QUEUE_COMPUTE_BIT) == 0 || !allows(VK_IMAGE_USAGE_TRANSFER_DST_BIT) ||
      !packing_of(target.format)) {
    return std::nullopt;
  }
  return allows(VK_IMAGE_USAGE_TRANSFER_SRC_BIT) ? Method::copy_back : Method::copy_over;
}

Encoding encoding_for(const Target& target, Method method) {
  switch (target.color_space) {
    case VK_COLOR_SPACE_HDR10_ST2084_EXT:
      return Encoding::hdr10;
    case VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT:
      return Encoding::scrgb;
    case VK_COLOR_SPACE_BT709_LINEAR_EXT:
    case VK_COLOR_SPACE_BT2020_LINEAR_EXT:
    case VK_COLOR_SPACE_DISPLAY_P3_LINEAR_EXT:
    case VK_COLOR_SPACE_ADOBERGB_LINEAR_EXT:
      return Encoding::linear;
    default:
      // Only an attachment converts; a copy sees the encoded bytes.
      return method == Method::quad && encodes_srgb_itself(target.format) ? Encoding::linear : Encoding::srgb;
  }
}

}  // namespace ringside::vk
