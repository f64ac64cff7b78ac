#include "overlay/vulkan/placement.hpp"

#include <algorithm>
#include <bit>

namespace ringside::vk {
namespace {

using Point = std::array<std::int32_t, 2>;

// Vulkan numbers its transforms as four clockwise quarter turns, then the same after mirroring.
int transform_number(VkSurfaceTransformFlagBitsKHR transform) {
  const int number = std::countr_zero(static_cast<std::uint32_t>(transform));
  return number < 8 ? number : 0;
}

Point to_image(Point point, VkExtent2D upright, int number) {
  Point size{static_cast<std::int32_t>(upright.width), static_cast<std::int32_t>(upright.height)};
  if (number >= 4) point[0] = size[0] - 1 - point[0];
  for (int turn = 0; turn < number % 4; ++turn) {
    point = {size[1] - 1 - point[1], point[0]};
    std::swap(size[0], size[1]);
  }
  return point;
}

std::int32_t offset_along(std::uint32_t room, std::uint32_t length, float anchor, std::uint32_t margin) {
  const std::uint32_t spare = room - length;
  margin = std::min(margin, spare / 2);
  return static_cast<std::int32_t>(margin) +
         static_cast<std::int32_t>(anchor * static_cast<float>(spare - 2 * margin));
}

}  // namespace

VkExtent2D upright_size(VkExtent2D image, VkSurfaceTransformFlagBitsKHR transform) {
  return transform_number(transform) % 2 == 1 ? VkExtent2D{image.height, image.width} : image;
}

Placement place_hud(VkExtent2D hud, VkExtent2D image, VkSurfaceTransformFlagBitsKHR transform,
                    std::array<float, 2> anchor, std::uint32_t margin) {
  const VkExtent2D upright = upright_size(image, transform);
  const VkExtent2D shown{std::min(hud.width, upright.width), std::min(hud.height, upright.height)};
  if (shown.width == 0 || shown.height == 0) return {};
  const Point corner{offset_along(upright.width, shown.width, anchor[0], margin),
                     offset_along(upright.height, shown.height, anchor[1], margin)};
  const auto pixel_of = [&](std::int32_t x, std::int32_t y) {
    return to_image({corner[0] + x, corner[1] + y}, upright, transform_number(transform));
  };
  const Point first = pixel_of(0, 0), right = pixel_of(1, 0), down = pixel_of(0, 1);
  const Point last =
      pixel_of(static_cast<std::int32_t>(shown.width) - 1, static_cast<std::int32_t>(shown.height) - 1);

  Placement placement{
      .area = {{std::min(first[0], last[0]), std::min(first[1], last[1])}, upright_size(shown, transform)}};
  // Turning and mirroring are undone by their matrix's transpose.
  placement.step_x = {right[0] - first[0], down[0] - first[0]};
  placement.step_y = {right[1] - first[1], down[1] - first[1]};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    placement.first_texel[axis] = placement.step_x[axis] * (placement.area.offset.x - first[0]) +
                                  placement.step_y[axis] * (placement.area.offset.y - first[1]);
  }
  return placement;
}

}  // namespace ringside::vk
