#include "overlay/rasteriser.hpp"

#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <cwchar>

namespace ringside::overlay {
namespace {

// Four pixels, and the same bits as the eight halves in which channels are multiplied.
using Pixels = std::uint32_t __attribute__((vector_size(16)));
using Halves = std::uint16_t __attribute__((vector_size(16)));
using Bytes = std::uint8_t __attribute__((vector_size(16)));
constexpr int group = 4;

Pixels all(std::uint32_t value) { return Pixels{value, value, value, value}; }

// Multiplies each pixel's channels by its factor / 255, rounding to nearest.
Pixels scaled(Pixels pixels, Pixels factors) {
  const auto both = reinterpret_cast<Halves>(factors | factors << 16);
  const Halves low = (reinterpret_cast<Halves>(pixels) & 0xff) * both + 128;
  const Halves high = (reinterpret_cast<Halves>(pixels) >> 8) * both + 128;
  return reinterpret_cast<Pixels>((low + (low >> 8)) >> 8 | ((high + (high >> 8)) & 0xff00));
}

Pixels over(Pixels source, Pixels target) { return source + scaled(target, 255 - (source >> 24)); }

std::uint32_t premultiplied(std::uint32_t colour) {
  return scaled(all(colour | 0xff000000), all(colour >> 24))[0];
}

Pixels load(const std::uint32_t* from) {
  Pixels pixels;
  std::memcpy(&pixels, from, sizeof pixels);
  return pixels;
}

void store(std::uint32_t* to, Pixels pixels) { std::memcpy(to, &pixels, sizeof pixels); }

Pixels load_coverage(const std::uint8_t* from) {
  std::uint32_t four = 0;
  std::memcpy(&four, from, sizeof four);
  const auto bytes = reinterpret_cast<Bytes>(Pixels{four});
  const auto halves = reinterpret_cast<Halves>(
      __builtin_shufflevector(bytes, Bytes{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
  return reinterpret_cast<Pixels>(__builtin_shufflevector(halves, Halves{}, 0, 8, 1, 9, 2, 10, 3, 11));
}

// The first pixel whose centre is at or past `edge`.
int first_pixel(float edge) {
  const float bounded = std::clamp(edge, -32768.F, 32768.F) - 0.5F;
  const int truncated = static_cast<int>(bounded);
  return truncated + (static_cast<float>(truncated) < bounded ? 1 : 0);
}

struct Box {
  int left, top, right, bottom;

  static Box of(ImVec2 min, ImVec2 max) {
    return {first_pixel(min.x), first_pixel(min.y), first_pixel(max.x), first_pixel(max.y)};
  }
  Box within(const Box& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
  bool empty() const { return left >= right || top >= bottom; }
};

class Painter {
 public:
  Painter(const Atlas& atlas, HudImage& image)
      : atlas_(atlas), pixels_(image.pixels.data()), whole_{0, 0, int(image.width), int(image.height)} {}

  void draw(const ImDrawList& list, const ImDrawCmd& command) {
    const ImVec4& clip = command.ClipRect;
    clip_ = Box::of({clip.x, clip.y}, {clip.z, clip.w}).within(whole_);
    const ImDrawVert* vertices = list.VtxBuffer.Data + command.VtxOffset;
    const ImDrawIdx* index = list.IdxBuffer.Data + command.IdxOffset;
    for (const ImDrawIdx* end = index + command.ElemCount; index < end; index += 3) {
      const ImDrawVert &a = vertices[index[0]], &b = vertices[index[1]], &c = vertices[index[2]];
      const bool pair = end - index >= 6 && index[3] == index[0] && index[4] == index[2];
      if (pair && draw_quad(a, b, c, vertices[index[5]])) {
        index += 3;
      } else {
        draw_triangle(a, b, c);
      }
    }
  }

 private:
  std::uint32_t* row(int y) const { return pixels_ + std::ptrdiff_t{y} * whole_.right; }

  // Nearly everything is a rectangle of one colour, or a glyph with one texel to each pixel.
  bool draw_quad(const ImDrawVert& a, const ImDrawVert& b, const ImDrawVert& c, const ImDrawVert& d) {
    const bool upright = a.pos.y == b.pos.y && b.pos.x == c.pos.x && c.pos.y == d.pos.y &&
                         d.pos.x == a.pos.x && a.pos.x <= c.pos.x && a.pos.y <= c.pos.y;
    if (!upright || a.col != b.col || a.col != c.col || a.col != d.col) return false;
    const Box box = Box::of(a.pos, c.pos), shown = box.within(clip_);
    if (shown.empty()) return true;
    if (a.uv.x == c.uv.x && a.uv.y == c.uv.y) {
      fill(shown, a.col);
      return true;
    }
    const Box texels = Box::of(texel_of(a.uv), texel_of(c.uv));
    const int dx = texels.left - box.left, dy = texels.top - box.top;
    // Whole groups of pixels are read and written, so there must be room to the right.
    const bool fits = texels.left >= 0 && texels.top >= 0 && texels.bottom <= atlas_.height &&
                      texels.right + group <= atlas_.width + (texels.bottom < atlas_.height ? group : 0) &&
                      shown.right + group <= whole_.right;
    if (!fits || texels.right - box.right != dx || texels.bottom - box.bottom != dy) return false;
    draw_glyph(shown, atlas_.coverage + (shown.top + dy) * atlas_.width + shown.left + dx, a.col);
    return true;
  }

  void fill(const Box& box, std::uint32_t colour) {
    const std::ptrdiff_t stride = whole_.right;
    std::uint32_t *const first = row(box.top), *const end = row(box.bottom);
    const bool opaque = colour >> 24 == 255;
    const Pixels source = all(opaque ? colour : premultiplied(colour));
    const int grouped_end = box.right - (box.right - box.left) % group;
    for (std::uint32_t* line = first; line != end && grouped_end > box.left; line += stride) {
      for (int x = box.left; x < grouped_end; x += group)
        store(line + x, opaque ? source : over(source, load(line + x)));
    }
    for (int x = grouped_end; x < box.right; ++x) {
      for (std::uint32_t* line = first; line != end; line += stride)
        line[x] = opaque ? colour : over(source, Pixels{line[x]})[0];
    }
  }

  void draw_glyph(const Box box, const std::uint8_t* coverage, std::uint32_t colour) {
    const Pixels source = all(premultiplied(colour));
    const std::ptrdiff_t stride = whole_.right, atlas_stride = atlas_.width;
    for (int x = box.left; x < box.right; x += group, coverage += group) {
      const auto inside = reinterpret_cast<Pixels>(Pixels{0, 1, 2, 3} < all(box.right - x));
      std::uint32_t* line = row(box.top);
      for (int y = 0; y < box.bottom - box.top; ++y, line += stride) {
        store(line + x,
              over(scaled(source, load_coverage(coverage + y * atlas_stride) & inside), load(line + x)));
      }
    }
  }

  void draw_triangle(const ImDrawVert& a, const ImDrawVert& b, const ImDrawVert& c) {
    const auto side = [](ImVec2 from, ImVec2 to, double x, double y) {
      return (double{to.x} - from.x) * (y - from.y) - (double{to.y} - from.y) * (x - from.x);
    };
    const double area = side(a.pos, b.pos, c.pos.x, c.pos.y);
    if (area == 0) return;
    const auto [left, right] = std::minmax({a.pos.x, b.pos.x, c.pos.x});
    const auto [top, bottom] = std::minmax({a.pos.y, b.pos.y, c.pos.y});
    const Box box = Box::of({left, top}, {right, bottom}).within(clip_);
    for (int y = box.top; y < box.bottom; ++y) {
      for (int x = box.left; x < box.right; ++x) {
        // Sampling just off the centre gives a pixel on a shared edge to only one of two triangles.
        const double at_x = x + 0.50007, at_y = y + 0.50003;
        const double of_a = side(b.pos, c.pos, at_x, at_y) / area,
                     of_b = side(c.pos, a.pos, at_x, at_y) / area;
        const double of_c = 1 - of_a - of_b;
        if (!(of_a >= 0 && of_b >= 0 && of_c >= 0)) continue;
        const auto mix = [&](double at_a, double at_b, double at_c) {
          return static_cast<float>(of_a * at_a + of_b * at_b + of_c * at_c);
        };
        std::uint32_t colour = 0;
        for (const int shift : {0, 8, 16, 24}) {
          const float channel = mix(a.col >> shift & 255, b.col >> shift & 255, c.col >> shift & 255);
          colour |= static_cast<std::uint32_t>(first_pixel(channel)) << shift;
        }
        const std::uint32_t coverage =
            coverage_at({mix(a.uv.x, b.uv.x, c.uv.x), mix(a.uv.y, b.uv.y, c.uv.y)});
        row(y)[x] = over(scaled(Pixels{premultiplied(colour)}, Pixels{coverage}), Pixels{row(y)[x]})[0];
      }
    }
  }

  ImVec2 texel_of(ImVec2 uv) const { return {uv.x * float(atlas_.width), uv.y * float(atlas_.height)}; }

  std::uint8_t coverage_at(ImVec2 uv) const {
    const ImVec2 texel = texel_of(uv);
    return atlas_.coverage[std::clamp(int(texel.y), 0, atlas_.height - 1) * atlas_.width +
                           std::clamp(int(texel.x), 0, atlas_.width - 1)];
  }

  const Atlas atlas_;
  std::uint32_t* const pixels_;
  const Box whole_;
  Box clip_{};
};

}  // namespace

void rasterise(const ImDrawData& data, const Atlas& atlas, std::uint32_t background, HudImage& image) {
  const std::size_t size = std::size_t{image.width} * image.height;
  // A vector would double its memory when a row is added, and keep it after a large preset.
  if (size > image.pixels.capacity() || size < image.pixels.capacity() / 2)
    image.pixels = std::vector<std::uint32_t>();
  image.pixels.resize(size);
  // The C library's fill uses the widest stores that the CPU has.
  static_assert(sizeof(wchar_t) == sizeof(std::uint32_t));
  std::wmemset(reinterpret_cast<wchar_t*>(image.pixels.data()),
               static_cast<wchar_t>(premultiplied(background)), image.pixels.size());
  Painter painter(atlas, image);
  for (int list = 0; list < data.CmdListsCount; ++list) {
    for (const ImDrawCmd& command : data.CmdLists[list]->CmdBuffer)
      painter.draw(*data.CmdLists[list], command);
  }
}

void round_corners(HudImage& image, int radius) {
  const int width = int(image.width), height = int(image.height);
  radius = std::min({radius, width / 2, height / 2});
  for (int y = 0; y < radius; ++y) {
    for (int x = 0; x < radius; ++x) {
      const double dx = radius - x - 0.5, dy = radius - y - 0.5;
      const double inside = radius + 0.5 - std::sqrt(dx * dx + dy * dy);
      if (inside >= 1) break;
      const Pixels coverage{static_cast<std::uint32_t>(std::max(inside, 0.0) * 255)};
      for (const int line : {y, height - 1 - y}) {
        for (const int column : {x, width - 1 - x}) {
          std::uint32_t& pixel = image.pixels[line * width + column];
          pixel = scaled(Pixels{pixel}, coverage)[0];
        }
      }
    }
  }
}

}  // namespace ringside::overlay
