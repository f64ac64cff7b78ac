#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "layer/settings/settings.hpp"

namespace ringside {

inline constexpr std::size_t largest_settings_file = 1 << 20;

struct SettingsInput {
  std::string_view game;
  std::string_view file_name, file;  // its name, for messages, and its content
  std::string_view overrides;        // RINGSIDE_CONFIG
};

struct ParsedSettings {
  Settings settings;
  std::vector<std::string> mistakes;
};

// The file's general part comes first, then the game's sections, then the overrides.
ParsedSettings parse_settings(const SettingsInput& input);

}  // namespace ringside
