#include "overlay/vulkan/placement.hpp"

#include <doctest/doctest.h>

using namespace ringside::vk;

TEST_CASE("the HUD's first texel lies in the corner that each surface transform makes the top left") {
  // A 30 by 20 HUD, 5 pixels in, on what the player sees as 200 by 100. Mirroring comes before turning.
  struct Case {
    VkSurfaceTransformFlagBitsKHR transform;
    VkExtent2D image;
    VkOffset2D first_texel_at, last_texel_at;
  };
  for (const Case& one :
       {Case{VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR, {200, 100}, {5, 5}, {34, 24}},
        Case{VK_SURFACE_TRANSFORM_ROTATE_90_BIT_KHR, {100, 200}, {94, 5}, {75, 34}},
        Case{VK_SURFACE_TRANSFORM_ROTATE_180_BIT_KHR, {200, 100}, {194, 94}, {165, 75}},
        Case{VK_SURFACE_TRANSFORM_ROTATE_270_BIT_KHR, {100, 200}, {5, 194}, {24, 165}},
        Case{VK_SURFACE_TRANSFORM_HORIZONTAL_MIRROR_BIT_KHR, {200, 100}, {194, 5}, {165, 24}},
        Case{VK_SURFACE_TRANSFORM_HORIZONTAL_MIRROR_ROTATE_90_BIT_KHR, {100, 200}, {94, 194}, {75, 165}}}) {
    const Placement placed = place_hud({30, 20}, one.image, one.transform, {0, 0}, 5);
    const auto texel = [&](VkOffset2D pixel, std::size_t axis) {
      return placed.first_texel[axis] + placed.step_x[axis] * (pixel.x - placed.area.offset.x) +
             placed.step_y[axis] * (pixel.y - placed.area.offset.y);
    };
    CAPTURE(one.transform);
    CHECK(texel(one.first_texel_at, 0) == 0);
    CHECK(texel(one.first_texel_at, 1) == 0);
    CHECK(texel(one.last_texel_at, 0) == 29);
    CHECK(texel(one.last_texel_at, 1) == 19);
    CHECK(placed.area.extent.width * placed.area.extent.height == 600);
  }
}

TEST_CASE("a HUD larger than its window is clipped to it") {
  const Placement placed = place_hud({300, 200}, {1, 1}, VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR, {1, 1}, 12);
  CHECK(placed.area.offset.x == 0);
  CHECK(placed.area.offset.y == 0);
  CHECK(placed.area.extent.width * placed.area.extent.height == 1);
}
