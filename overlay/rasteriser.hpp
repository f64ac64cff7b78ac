#pragma once

#include <cstdint>

#include "overlay/hud_image.hpp"

struct ImDrawData;

namespace ringside::overlay {

// The font atlas, one byte of coverage for each texel.
struct Atlas {
  const std::uint8_t* coverage = nullptr;
  int width = 0, height = 0;
};

// Fills `image`, whose size is set, with `background` (straight alpha) and draws ImGui's triangles over it.
void rasterise(const ImDrawData& data, const Atlas& atlas, std::uint32_t background, HudImage& image);

void round_corners(HudImage& image, int radius);

}  // namespace ringside::overlay
