#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <string>
#include <vector>

namespace ringside::test {

using Color = std::array<float, 4>;

// A presented image, with its channels as they are stored: not decoded from sRGB or PQ.
struct Picture {
  int width = 0, height = 0;
  std::vector<Color> pixels;

  // Empty when the file is missing or has another size.
  static Picture read(const std::string& path, VkFormat format, int width, int height);

  Color at(int x, int y) const { return pixels[y * width + x]; }

  struct Box {
    int left = 0, top = 0, right = 0, bottom = 0;
    bool empty() const { return right <= left; }
  };
  Box differing_from(Color background) const;
  Color commonest_in(Box box) const;
  float brightest_in(Box box) const;  // the lightest pixel's darkest channel, so that white counts
  Picture turned_clockwise() const;
};

}  // namespace ringside::test
