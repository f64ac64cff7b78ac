#pragma once

#include <array>
#include <string>
#include <string_view>

#include "overlay/hud_image.hpp"
#include "overlay/palette.hpp"
#include "overlay/rasteriser.hpp"

struct ImDrawList;
struct ImFont;
struct ImGuiContext;

namespace ringside::overlay {

enum class Font : std::uint8_t { body, small, large };

// In points, which are pixels at scale 1.
struct Rect {
  float x = 0, y = 0, width = 0, height = 0;

  float right() const { return x + width; }
  float bottom() const { return y + height; }
};

inline constexpr float cell_width = 7, line_height = 17;  // of the body font

// Cuts text down to `cells` characters, with an ellipsis, and replaces what is not printable.
std::string keep_start(std::string_view words, std::size_t cells);
std::string keep_end(std::string_view words, std::size_t cells);

// The panels' way to ImGui: it owns a context, places everything on whole pixels, and takes text as it is,
// never as a format. Any call throws if ImGui fails an assertion.
class Canvas {
 public:
  Canvas();
  ~Canvas();
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;

  // The scale is rounded so that a character is a whole number of pixels wide.
  // Text gets a shadow if the background, whose alpha is straight, is too thin to read it against.
  void begin(float scale, Colour background);
  // Draws the top left `width` by `height` points into `image`.
  void finish(float width, float height, HudImage& image);
  float scale() const { return scale_; }

  // Anything with a size covers at least one pixel.
  void fill(const Rect& rect, Colour colour);
  void disc(float x, float y, float radius, Colour colour);
  void pointer(float x, float y, float size, Colour colour);  // a triangle that hangs from (x, y)

  // `y` is the top of a line of body text, whose baseline all fonts share. Each returns the text's other end.
  float write(float x, float y, std::string_view words, Colour colour, Font font = Font::body);
  float write_right(float right, float y, std::string_view words, Colour colour, Font font = Font::body);
  float width_of(std::string_view words, Font font = Font::body) const;

 private:
  struct Face {
    ImFont* font = nullptr;
    float advance = 0, ascent = 0;  // in pixels
  };

  void load_fonts();
  float pixels(float points) const;

  ImGuiContext* context_ = nullptr;
  ImDrawList* list_ = nullptr;
  std::array<Face, 3> faces_{};
  Atlas atlas_;
  float scale_ = 0;
  Colour background_ = 0;
};

}  // namespace ringside::overlay
