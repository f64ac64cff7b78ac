#include "tests/layer/suite/picture.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "tests/support/paths.hpp"

namespace ringside::test {
namespace {

float from_half(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<float>(bits & 1023);
  return exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
}

Color decode(std::uint64_t bits, VkFormat format) {
  const bool ten_bit =
      format == VK_FORMAT_A2B10G10R10_UNORM_PACK32 || format == VK_FORMAT_A2R10G10B10_UNORM_PACK32;
  Color color{};
  for (int i = 0; i < 4; ++i) {
    if (format == VK_FORMAT_R16G16B16A16_SFLOAT) {
      color[i] = from_half(bits >> 16 * i);
    } else if (ten_bit) {
      color[i] = static_cast<float>(bits >> 10 * i & 1023) / (i < 3 ? 1023.0F : 3.0F);
    } else {
      color[i] = static_cast<float>(bits >> 8 * i & 255) / 255;
    }
  }
  const bool blue_first = format == VK_FORMAT_B8G8R8A8_UNORM || format == VK_FORMAT_B8G8R8A8_SRGB ||
                          format == VK_FORMAT_A2R10G10B10_UNORM_PACK32;
  if (blue_first) std::swap(color[0], color[2]);
  return color;
}

}  // namespace

Picture Picture::read(const std::string& path, VkFormat format, int width, int height) {
  const std::string bytes = read_file(path);
  const std::size_t pixel_bytes = format == VK_FORMAT_R16G16B16A16_SFLOAT ? 8 : 4;
  if (bytes.size() != pixel_bytes * width * height) return {};
  Picture picture{width, height};
  for (std::size_t offset = 0; offset < bytes.size(); offset += pixel_bytes) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[offset], pixel_bytes);
    picture.pixels.push_back(decode(bits, format));
  }
  return picture;
}

Picture::Box Picture::differing_from(Color background) const {
  Box box{width, height, 0, 0};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      if (at(x, y) == background) continue;
      box = {std::min(box.left, x), std::min(box.top, y), std::max(box.right, x + 1),
             std::max(box.bottom, y + 1)};
    }
  }
  return box;
}

Color Picture::commonest_in(Box box) const {
  std::map<Color, int> counts;
  for (int y = box.top; y < box.bottom; ++y) {
    for (int x = box.left; x < box.right; ++x) ++counts[at(x, y)];
  }
  return std::max_element(counts.begin(), counts.end(), [](auto& a, auto& b) { return a.second < b.second; })
      ->first;
}

float Picture::brightest_in(Box box) const {
  float brightest = 0;
  // The rounded corners show the game.
  for (int y = box.top + 4; y < box.bottom - 4; ++y) {
    for (int x = box.left + 4; x < box.right - 4; ++x) {
      const Color color = at(x, y);
      brightest = std::max(brightest, std::min({color[0], color[1], color[2]}));
    }
  }
  return brightest;
}

Picture Picture::turned_clockwise() const {
  Picture turned{height, width};
  for (int y = 0; y < width; ++y) {
    for (int x = 0; x < height; ++x) turned.pixels.push_back(at(y, height - 1 - x));
  }
  return turned;
}

}  // namespace ringside::test
