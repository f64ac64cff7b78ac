#include "layer/settings/hotkey.hpp"

#include <linux/input-event-codes.h>
#include <xkbcommon/xkbcommon-keysyms.h>

#include <algorithm>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

struct Name {
  std::string_view name;
  std::uint32_t value;
};

// The first name of a value is the one shown.
constexpr Name modifier_names[] = {{"Ctrl", Hotkey::ctrl},    {"Shift", Hotkey::shift},
                                   {"Alt", Hotkey::alt},      {"Super", Hotkey::super},
                                   {"Control", Hotkey::ctrl}, {"Win", Hotkey::super}};

constexpr Name key_names[] = {{"F1", XKB_KEY_F1},
                              {"F2", XKB_KEY_F2},
                              {"F3", XKB_KEY_F3},
                              {"F4", XKB_KEY_F4},
                              {"F5", XKB_KEY_F5},
                              {"F6", XKB_KEY_F6},
                              {"F7", XKB_KEY_F7},
                              {"F8", XKB_KEY_F8},
                              {"F9", XKB_KEY_F9},
                              {"F10", XKB_KEY_F10},
                              {"F11", XKB_KEY_F11},
                              {"F12", XKB_KEY_F12},
                              {"Insert", XKB_KEY_Insert},
                              {"Delete", XKB_KEY_Delete},
                              {"Home", XKB_KEY_Home},
                              {"End", XKB_KEY_End},
                              {"PageUp", XKB_KEY_Page_Up},
                              {"PageDown", XKB_KEY_Page_Down},
                              {"Up", XKB_KEY_Up},
                              {"Down", XKB_KEY_Down},
                              {"Left", XKB_KEY_Left},
                              {"Right", XKB_KEY_Right},
                              {"Pause", XKB_KEY_Pause},
                              {"ScrollLock", XKB_KEY_Scroll_Lock},
                              {"Print", XKB_KEY_Print},
                              {"Tab", XKB_KEY_Tab},
                              {"Backspace", XKB_KEY_BackSpace},
                              {"Enter", XKB_KEY_Return},
                              {"Space", ' '},
                              {"Minus", '-'},
                              {"Equal", '='},
                              {"Comma", ','},
                              {"Period", '.'},
                              {"Slash", '/'},
                              {"Backslash", '\\'},
                              {"Semicolon", ';'},
                              {"Apostrophe", '\''},
                              {"Grave", '`'},
                              {"BracketLeft", '['},
                              {"BracketRight", ']'}};

// Also takes X11's spellings, such as Page_Up and Shift_R.
std::optional<std::uint32_t> look_up(std::string_view word, std::span<const Name> names) {
  std::string wanted = lower_case(word);
  if (wanted.ends_with("_l") || wanted.ends_with("_r")) wanted.resize(wanted.size() - 2);
  std::erase_if(wanted, [](char letter) { return letter == '_' || letter == ' '; });
  for (const Name& known : names) {
    if (lower_case(known.name) == wanted) return known.value;
  }
  return std::nullopt;
}

std::uint32_t require(std::string_view word, std::span<const Name> names, std::string_view kind) {
  if (const auto value = look_up(word, names)) return *value;
  std::vector<std::string_view> candidates;
  for (const Name& known : names) candidates.push_back(known.name);
  throw std::invalid_argument(
      text("'{}' is not a {}; did you mean {}?", word, kind, nearest(word.substr(0, 32), candidates)));
}

std::uint32_t parse_key(std::string_view word) {
  if (word.empty() || look_up(word, modifier_names)) {
    throw std::invalid_argument("end it with a key, as in Ctrl+Shift+O, or write none");
  }
  const auto character = static_cast<unsigned char>(lower_case(word)[0]);
  if (word.size() == 1 && us_position(character) != 0) return character;
  return require(word, key_names, "key");
}

}  // namespace

Hotkey parse_hotkey(std::string_view input) {
  if (input.empty() || lower_case(input) == "none") return {};
  auto words = split(input, '+');
  Hotkey hotkey{.keysym = parse_key(trim(words.back()))};
  words.pop_back();
  for (const auto word : words) hotkey.modifiers |= require(trim(word), modifier_names, "modifier");
  return hotkey;
}

std::string to_text(Hotkey hotkey) {
  if (hotkey.keysym == 0) return "none";
  std::string result;
  for (const Name& modifier : modifier_names) {
    if ((hotkey.modifiers & modifier.value) != 0) result += text("{}+", modifier.name);
    hotkey.modifiers &= ~modifier.value;
  }
  for (const Name& key : key_names) {
    if (key.value == hotkey.keysym) return result.append(key.name);
  }
  return result + static_cast<char>(hotkey.keysym >= 'a' ? hotkey.keysym - 'a' + 'A' : hotkey.keysym);
}

std::uint32_t us_position(std::uint32_t keysym) {
  constexpr Name rows[] = {{"1234567890-=", KEY_1},
                           {"qwertyuiop[]", KEY_Q},
                           {"asdfghjkl;'`", KEY_A},
                           {"\\zxcvbnm,./", KEY_BACKSLASH}};
  if (keysym > '~') return 0;
  for (const auto& [characters, first_code] : rows) {
    const auto column = characters.find(static_cast<char>(keysym));
    if (column != std::string_view::npos) return first_code + static_cast<std::uint32_t>(column);
  }
  return 0;
}

}  // namespace ringside
