#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "overlay/canvas.hpp"
#include "sampler/findings.hpp"

namespace ringside::overlay {

inline constexpr float margin = 10, padding = 6, panel_width = 320;
inline constexpr std::string_view absent = "–";

inline std::size_t cells_in(float width) {
  return static_cast<std::size_t>(std::max(width / cell_width, 0.F));
}

// Columns of panels: each draws at `y` and moves it down.
struct Page {
  Canvas& canvas;
  float x = margin, y = padding, width = panel_width;
  float top = padding, lowest = 620;  // of each column
  int spare_columns = 3;
  float earlier_bottom = 0;  // of the columns to the left

  float right() const { return x + width; }
  float bottom() const { return std::max(y, earlier_bottom); }
  std::size_t cells() const { return cells_in(width); }

  // Returns the top of the next `height` points.
  float take(float height = line_height) {
    y += height;
    return y - height;
  }
  // Moves to the next column if `lines` more do not fit in this one. False when the last column is full.
  bool make_room(int lines);
  bool next_column();

  void rule();
  // Starts a section under a rule, and returns the top of its title's line.
  float heading(std::string_view title);
  // These take anyone's text. A paragraph is wrapped over at most `lines` lines.
  void paragraph(std::string_view words, Colour colour, int lines = 3);
  void pair(std::string_view label, std::string_view value, Colour colour = palette::text);
};

void draw_bar(Canvas& canvas, const Rect& rect, std::optional<double> percent,
              Colour colour = palette::running);

// These give a dash for what is unknown.
std::string fixed(std::optional<double> value, int decimals, std::string_view unit = {});
std::string duration_text(Nanos time);                                       // "7.04 ms", "38 µs"
std::string value_text(std::optional<double> value, std::string_view unit);  // "9.12 GiB", "2410 MHz"
std::string clock_text(Nanos time);                                          // "1:07", "2:01:07"

Colour colour_of(Cause cause);
std::string_view verdict_text(Cause cause);
std::string_view cause_text(Cause cause);

}  // namespace ringside::overlay
