#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include "layer/control/request.hpp"
#include "layer/settings/hotkey.hpp"

namespace ringside::control {

// X11 and XKB number a key 8 higher than Linux and Wayland do.
inline constexpr std::uint32_t keycode_offset = 8, keycodes = 256;

using KeySet = std::bitset<keycodes>;

// For each X11 keycode, its symbols: plain and shifted in the first layout, then in the second.
using Keymap = std::array<std::array<std::uint32_t, 4>, keycodes>;

// Turns one keyboard's presses and releases into actions. It goes by which keys are down, so no lock matters.
class Keyboard {
 public:
  explicit Keyboard(const Hotkeys& hotkeys);

  void set_keymap(const Keymap& keymap);
  bool is_modifier(std::uint32_t keycode) const { return modifier_of_.at(keycode) != 0; }

  // Nothing for a key that was already down.
  std::optional<Request::Action> press(std::uint32_t keycode);
  void release(std::uint32_t keycode);
  void release_all() { down_.reset(); }
  void correct(const KeySet& which, const KeySet& down) { down_ = (down_ & ~which) | (down & which); }

 private:
  struct Binding {
    Hotkey hotkey;
    Request::Action action;
    KeySet keys;
  };

  std::vector<Binding> bindings_;
  std::array<std::uint8_t, keycodes> modifier_of_{};
  KeySet down_;
};

void warn_of_no_hotkeys(const std::exception& cause);

}  // namespace ringside::control
