#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "layer/settings/hotkey.hpp"
#include "sampler/base/clock.hpp"

// The kinds of value that a setting can have. Each points at the variable that it fills.
namespace ringside {

struct Number {
  float* value;
  float least, most;
};

struct Count {
  int* value;
  int least, most;
};

struct Duration {
  Nanos* value;
};

struct Choice {
  template <typename Enum>
  Choice(Enum& choice, std::span<const std::string_view> in_order)
      : value(reinterpret_cast<unsigned char*>(&choice)), names(in_order) {
    static_assert(sizeof(Enum) == 1);
  }
  unsigned char* value;
  std::span<const std::string_view> names;
};

struct Path {
  std::string* value;
};

struct Word {
  std::string* value;
};

using List = std::vector<std::string>;
using Field = std::variant<bool*, Number, Count, Duration, Choice, Path, Word, List*, Hotkey*>;

// Throws std::invalid_argument, saying what to write instead, and then leaves the variable alone.
void assign(const Field& field, std::string_view input);

std::string current_value(const Field& field);  // as assign() reads it
std::string allowed_values(const Field& field);

// Reads "90", "1.5 s", "500ms", "2min" or "1h". Throws like assign().
Nanos parse_duration(std::string_view input);
inline constexpr Nanos longest_duration = second * 3600 * 24 * 7;

// Lower case with '-' for '_' and ' ', so that Top_Left is top-left.
std::string plain_spelling(std::string_view word);

}  // namespace ringside
