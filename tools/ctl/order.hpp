#pragma once

#include <vector>

#include "tools/ctl/games.hpp"

namespace ringside::tools {

// Sends the request to each game, then waits until its outcome is known: a file is open, or is complete. With
// `until_saved` it also waits for a capture to end. A failure is left in the game's `problem`.
void carry_out(std::vector<Game>& games, const Request& request, bool until_saved);

}  // namespace ringside::tools
