#pragma once

#include <fmt/core.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ringside {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

// fmt's formatting, compiled once. It ignores the locale.
template <typename... Args>
std::string text(fmt::format_string<Args...> pattern, Args&&... arguments) {
  return format_arguments(pattern, fmt::make_format_args(arguments...));
}

std::string_view trim(std::string_view input);
std::string lower_case(std::string_view input);
std::vector<std::string_view> split(std::string_view input, char separator);

// Turns spaces into line ends, so that no line is longer than `width` bytes unless a word is.
std::string wrapped(std::string_view sentence, std::size_t width);

// Replaces control characters and broken UTF-8 with '?', so that a name cannot steer a terminal.
std::string printable(std::string_view input);

// The candidate with the fewest edits from `word`, for "did you mean". Empty without candidates.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace ringside
