#pragma once

#include <cstdint>
#include <vector>

namespace ringside {

// Rows of RGBA bytes, sRGB-encoded and then premultiplied by alpha.
struct HudImage {
  std::uint32_t width = 0, height = 0;
  std::vector<std::uint32_t> pixels;
};

}  // namespace ringside
