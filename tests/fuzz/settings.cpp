// Links: ringside_settings
#include <cstdlib>

#include "layer/settings/game_name.hpp"
#include "layer/settings/parser.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ringside;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  game_name(input);
  for (const SettingsInput& source : {SettingsInput{.game = "game.exe", .file = input},
                                      SettingsInput{.game = "game.exe", .overrides = input}}) {
    const Settings settings = parse_settings(source).settings;
    const bool sane = settings.hud.scale > 0 && settings.hud.scale <= 4 && settings.hud.opacity >= 0 &&
                      settings.hud.opacity <= 1 && settings.capture_delay >= 0 &&
                      parse_hotkey(to_text(settings.hotkeys.hud)) == settings.hotkeys.hud;
    if (!sane) std::abort();
  }
  return 0;
}
