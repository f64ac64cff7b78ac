#include "layer/control/keyboard.hpp"

#include <xkbcommon/xkbcommon-keysyms.h>

#include <algorithm>
#include <bit>

#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"

namespace ringside::control {
namespace {

std::uint8_t modifier_of(std::uint32_t keysym) {
  switch (keysym) {
    case XKB_KEY_Control_L:
    case XKB_KEY_Control_R:
      return Hotkey::ctrl;
    case XKB_KEY_Shift_L:
    case XKB_KEY_Shift_R:
      return Hotkey::shift;
    case XKB_KEY_Alt_L:
    case XKB_KEY_Alt_R:
      return Hotkey::alt;
    case XKB_KEY_Super_L:
    case XKB_KEY_Super_R:
      return Hotkey::super;
    default:
      return 0;
  }
}

// The keys that carry the symbol in the first layout that has it. With none, its place on a US keyboard.
KeySet keys_with(std::uint32_t keysym, const Keymap& keymap) {
  KeySet keys;
  for (std::size_t column = 0; column < keymap[0].size() && keys.none(); ++column) {
    for (std::size_t code = 0; code < keycodes; ++code) keys[code] = keymap[code][column] == keysym;
  }
  if (keys.none() && us_position(keysym) != 0) keys.set(us_position(keysym) + keycode_offset);
  return keys;
}

}  // namespace

Keyboard::Keyboard(const Hotkeys& hotkeys)
    : bindings_{{hotkeys.hud, Request::Action::toggle_hud},
                {hotkeys.capture, Request::Action::toggle_capture},
                {hotkeys.preset, Request::Action::next_preset},
                {hotkeys.save, Request::Action::save_recent},
                {hotkeys.freeze, Request::Action::toggle_freeze}} {
  std::erase_if(bindings_, [](const Binding& binding) { return binding.hotkey.keysym == 0; });
  // Other modifiers may be down too, as when a player sprints, so Shift+F12 must be tried before F12.
  std::stable_sort(bindings_.begin(), bindings_.end(), [](const Binding& left, const Binding& right) {
    return std::popcount(left.hotkey.modifiers) > std::popcount(right.hotkey.modifiers);
  });
}

void Keyboard::set_keymap(const Keymap& keymap) {
  for (std::size_t code = 0; code < keycodes; ++code) modifier_of_[code] = modifier_of(keymap[code][0]);
  for (Binding& binding : bindings_) binding.keys = keys_with(binding.hotkey.keysym, keymap);
}

std::optional<Request::Action> Keyboard::press(std::uint32_t keycode) {
  if (keycode >= keycodes || down_[keycode]) return std::nullopt;
  down_.set(keycode);
  std::uint8_t held = 0;
  for (std::size_t code = 0; code < keycodes; ++code) held |= down_[code] ? modifier_of_[code] : 0;
  for (const Binding& binding : bindings_) {
    if (binding.keys[keycode] && (binding.hotkey.modifiers & ~held) == 0) return binding.action;
  }
  return std::nullopt;
}

void Keyboard::release(std::uint32_t keycode) {
  if (keycode < keycodes) down_.reset(keycode);
}

void warn_of_no_hotkeys(const std::exception& cause) {
  log::warn(text("no hotkeys: {}. `ringside ctl` does all that they do", cause.what()));
}

}  // namespace ringside::control
