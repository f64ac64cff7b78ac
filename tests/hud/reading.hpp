#pragma once

#include <string>
#include <vector>

namespace ringside::test {

struct Glyph {
  char32_t code;
  float left, top, right, bottom;  // its ink, in pixels
  float pen, baseline, advance;
};

// The characters of the frame that ImGui made last, found from their places in the font atlas.
std::vector<Glyph> glyphs_drawn();

// The same as lines of text, with one space wherever there is a gap.
std::string text_drawn();

}  // namespace ringside::test
