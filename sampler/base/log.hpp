#pragma once

#include <string_view>

// Everything goes to stderr, because launchers parse a game's stdout. Neither function throws.
namespace ringside::log {

// Something that the user should know or fix. A message is shown once however often it recurs.
void warn(std::string_view message) noexcept;

// Shown only with RINGSIDE_DEBUG=1.
void debug(std::string_view message) noexcept;

}  // namespace ringside::log
