#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ringside {

struct Hotkey {
  enum Modifier : std::uint8_t { ctrl = 1, shift = 2, alt = 4, super = 8 };
  std::uint8_t modifiers = 0;
  std::uint32_t keysym = 0;  // X11's and XKB's number for the key, in lower case; 0 when unbound

  bool operator==(const Hotkey&) const = default;
};

struct Hotkeys {
  Hotkey hud{Hotkey::ctrl | Hotkey::shift, 'o'};
  Hotkey capture{Hotkey::ctrl | Hotkey::shift, 'k'};
  Hotkey preset{Hotkey::ctrl | Hotkey::shift, 'p'};
  Hotkey save{Hotkey::ctrl | Hotkey::shift, 'l'};
  Hotkey freeze{Hotkey::ctrl | Hotkey::shift, 'j'};
};

// Reads "Ctrl+Shift+O" or "none". Throws std::invalid_argument, saying what to write instead.
Hotkey parse_hotkey(std::string_view input);
std::string to_text(Hotkey hotkey);

// The Linux key code of a character on a US keyboard, or 0. For layouts that lack the character.
std::uint32_t us_position(std::uint32_t keysym);

}  // namespace ringside
