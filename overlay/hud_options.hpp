#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sampler/client_table.hpp"

namespace ringside {

// In the order in which the hotkey steps through them.
enum class Preset : std::uint8_t { standard, detailed, timeline, minimal };
inline constexpr std::array<std::string_view, 4> preset_names{"default", "detailed", "timeline", "minimal"};

struct HudOptions {
  Preset preset = Preset::standard;
  float scale = 1;          // 1 suits 1080p
  float opacity = 0.8F;     // of the background
  bool frozen = false;      // the timeline panel holds still
  int timeline_frames = 4;  // how many it shows
  ClientView clients;
};

}  // namespace ringside
