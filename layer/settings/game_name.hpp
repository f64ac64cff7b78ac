#pragma once

#include <string>
#include <string_view>

namespace ringside {

// The game in a command line, whose words each end in NUL. Under Wine and Proton it is the .exe.
std::string game_name(std::string_view command_line);

// Whether the user means `game` by `name`. Letter case and ".exe" do not matter.
bool names_game(std::string_view name, std::string_view game);

}  // namespace ringside
