#pragma once

#include <string>
#include <string_view>

namespace ringside::control {

inline constexpr std::string_view cookie_kind = "MIT-MAGIC-COOKIE-1";

// The cookie in ~/.Xauthority for the display with this number, or nothing. libxcb would have libXau build
// that path in a static buffer, and could so break a connection that the game is making at the same time.
std::string cookie_from_home(int display);

}  // namespace ringside::control
