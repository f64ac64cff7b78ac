#include "tests/hud/reading.hpp"

#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace ringside::test {

std::vector<Glyph> glyphs_drawn() {
  std::map<std::pair<float, float>, std::pair<const ImFont*, const ImFontGlyph*>> by_texel;
  for (const ImFont* font : ImGui::GetIO().Fonts->Fonts) {
    for (const ImFontGlyph& glyph : font->Glyphs) {
      if (glyph.Visible != 0) by_texel[{glyph.U0, glyph.V0}] = {font, &glyph};
    }
  }
  std::vector<Glyph> glyphs;
  for (const ImDrawVert& corner : ImGui::GetDrawData()->CmdLists[0]->VtxBuffer) {
    const auto found = by_texel.find({corner.uv.x, corner.uv.y});
    if (found == by_texel.end()) continue;
    const auto [font, glyph] = found->second;
    const ImVec2 at = corner.pos;
    glyphs.push_back({glyph->Codepoint, at.x, at.y, at.x + glyph->X1 - glyph->X0,
                      at.y + glyph->Y1 - glyph->Y0, at.x - glyph->X0,
                      at.y - glyph->Y0 + std::round(font->Ascent), glyph->AdvanceX});
  }
  return glyphs;
}

std::string text_drawn() {
  std::vector<Glyph> glyphs = glyphs_drawn();
  std::sort(glyphs.begin(), glyphs.end(), [](const Glyph& left, const Glyph& right) {
    return std::tie(left.baseline, left.pen) < std::tie(right.baseline, right.pen);
  });
  std::string words;
  for (std::size_t i = 0; i < glyphs.size(); ++i) {
    const Glyph &glyph = glyphs[i], &before = glyphs[i > 0 ? i - 1 : 0];
    if (glyph.baseline != before.baseline) {
      words += '\n';
    } else if (glyph.pen > before.pen + before.advance + 1) {
      words += ' ';
    }
    words += glyph.code < 0x80 ? static_cast<char>(glyph.code) : glyph.code == U'–' ? '-' : '~';
  }
  return words + '\n';
}

}  // namespace ringside::test
