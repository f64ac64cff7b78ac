#include "overlay/canvas.hpp"

#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <exception>

#include "overlay/imgui_guard.hpp"
#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"

std::string_view embedded_hud_font();

namespace ringside::overlay {
namespace {

constexpr float smallest_scale = 4 / cell_width, largest_scale = 6;
constexpr float baseline = 13;
constexpr float height_per_advance = 2.2F;  // JetBrains Mono's line is 1.32 em and its characters 0.6 em
constexpr float largest_image = 16384;
constexpr Colour shadow_below = 180;  // the background's alpha

// Names and paths come in the body font. The others need little, which keeps the atlas small.
constexpr ImWchar body_glyphs[] = {0x20, 0x7e, 0xa0, 0x17f, 0x401, 0x45f, 0x2013, 0x2013, 0x2026, 0x2026, 0};
constexpr ImWchar small_glyphs[] = {0x20, 0x7e, 0xb0, 0xb7, 0x2013, 0x2013, 0x2026, 0x2026, 0};
constexpr ImWchar large_glyphs[] = {0x20, 0x20, 0x2e, 0x39, 0x3f, 0x3f, 0x2013, 0x2013, 0};
struct FontDesign {
  float advance;
  const ImWchar* glyphs;
};
constexpr std::array<FontDesign, 3> designs{
    {{cell_width, body_glyphs}, {6, small_glyphs}, {14, large_glyphs}}};

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }
std::size_t cells_of(std::string_view words) {
  return std::count_if(words.begin(), words.end(), starts_character);
}

std::size_t offset_of(std::string_view words, std::size_t cell) {
  return std::find_if(words.begin(), words.end(),
                      [&](char byte) { return starts_character(byte) && cell-- == 0; }) -
         words.begin();
}

}  // namespace

std::string keep_start(std::string_view words, std::size_t cells) {
  std::string clean = printable(words.substr(0, 4 * cells + 4));
  if (cells_of(clean) <= cells) return clean;
  return cells == 0 ? "" : clean.substr(0, offset_of(clean, cells - 1)) + "…";
}

std::string keep_end(std::string_view words, std::size_t cells) {
  std::string clean = printable(words);
  const std::size_t length = cells_of(clean);
  if (length <= cells) return clean;
  return cells == 0 ? "" : "…" + clean.substr(offset_of(clean, length - cells + 1));
}

Canvas::Canvas() {
  guarded([this] {
    context_ = ImGui::CreateContext();
    ImGui::SetCurrentContext(context_);
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = io.LogFilename = nullptr;
    io.DisplaySize = {largest_image, largest_image};
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    io.Fonts->Flags |=
        ImFontAtlasFlags_NoPowerOfTwoHeight | ImFontAtlasFlags_NoMouseCursors | ImFontAtlasFlags_NoBakedLines;
  });
}

Canvas::~Canvas() {
  try {
    guarded([this] { ImGui::DestroyContext(context_); });
  } catch (const std::exception& error) {
    log::debug(error.what());
  }
}

void Canvas::load_fonts() {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
  const std::string_view file = embedded_hud_font();
  for (std::size_t i = 0; i < designs.size(); ++i) {
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.OversampleH = config.OversampleV = 1;
    config.PixelSnapH = true;
    config.RasterizerMultiply = 1.1F;  // light text on a dark ground looks thinner than it is
    faces_[i].advance =
        std::floor(designs[i].advance * scale_ + 0.01F);  // never wider than the layout expects
    faces_[i].font = atlas.AddFontFromMemoryTTF(const_cast<char*>(file.data()), static_cast<int>(file.size()),
                                                std::round(faces_[i].advance * height_per_advance), &config,
                                                designs[i].glyphs);
  }
  unsigned char* coverage = nullptr;
  atlas.GetTexDataAsAlpha8(&coverage, &atlas_.width, &atlas_.height);
  atlas_.coverage = coverage;
  atlas.ClearInputData();  // ImGui's copies of the font file
  for (Face& face : faces_) {
    face.advance = face.font->GetCharAdvance('0');
    face.ascent = std::round(face.font->Ascent);
  }
}

float Canvas::pixels(float points) const {
  return std::rint(std::clamp(points * scale_, -largest_image, largest_image));
}

void Canvas::begin(float scale, Colour background) {
  background_ = background;
  scale = std::round(std::clamp(std::isnan(scale) ? 1 : scale, smallest_scale, largest_scale) * cell_width) /
          cell_width;
  const bool rescaled = scale != scale_;
  scale_ = scale;
  guarded([this, rescaled] {
    ImGui::SetCurrentContext(context_);
    if (rescaled) load_fonts();
    ImGui::NewFrame();
    list_ = ImGui::GetBackgroundDrawList();
  });
}

void Canvas::finish(float width, float height, HudImage& image) {
  const ImDrawData* data = nullptr;
  guarded([&data] {
    ImGui::Render();
    data = ImGui::GetDrawData();
  });
  image.width = static_cast<std::uint32_t>(pixels(width));
  image.height = static_cast<std::uint32_t>(pixels(height));
  rasterise(*data, atlas_, background_, image);
}

void Canvas::fill(const Rect& rect, Colour colour) {
  if (!(rect.width > 0 && rect.height > 0)) return;
  const ImVec2 min{pixels(rect.x), pixels(rect.y)};
  const ImVec2 max{std::max(pixels(rect.right()), min.x + 1), std::max(pixels(rect.bottom()), min.y + 1)};
  guarded([&] { list_->AddRectFilled(min, max, colour); });
}

void Canvas::disc(float x, float y, float radius, Colour colour) {
  guarded([&] { list_->AddCircleFilled({pixels(x), pixels(y)}, radius * scale_, colour, 12); });
}

void Canvas::pointer(float x, float y, float size, Colour colour) {
  const float middle = pixels(x), top = pixels(y), reach = pixels(size);
  guarded([&] {
    list_->AddTriangleFilled({middle - reach, top}, {middle + reach, top}, {middle, top + reach * 1.3F},
                             colour);
  });
}

float Canvas::write(float x, float y, std::string_view words, Colour colour, Font font) {
  if (words.empty()) return x;
  const Face& face = faces_[static_cast<std::size_t>(font)];
  const ImVec2 corner{pixels(x), pixels(y + baseline) - face.ascent};
  const auto add_text = [&](float offset, Colour ink) {
    list_->AddText(face.font, face.font->FontSize, {corner.x + offset, corner.y + offset}, ink, words.data(),
                   words.data() + words.size());
  };
  guarded([&] {
    if (background_ >> 24 < shadow_below && colour != palette::background) add_text(pixels(1), rgb(0x000000));
    add_text(0, colour);
  });
  return x + width_of(words, font);
}

float Canvas::write_right(float right, float y, std::string_view words, Colour colour, Font font) {
  const float x = right - width_of(words, font);
  write(x, y, words, colour, font);
  return x;
}

float Canvas::width_of(std::string_view words, Font font) const {
  return static_cast<float>(cells_of(words)) * faces_[static_cast<std::size_t>(font)].advance / scale_;
}

}  // namespace ringside::overlay
