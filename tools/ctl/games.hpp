#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "layer/control/request.hpp"

namespace ringside::tools {

// A running game of this user's.
struct Game {
  std::string socket;
  pid_t pid = 0;                     // as this process numbers it; 0 when hidden from it
  std::optional<GameStatus> status;  // as of its latest answer
  std::string problem;               // why it has no status, or why a request failed

  std::string title() const;  // "vkcube (4242)", safe to print
};

std::vector<Game> running_games();

// Sends the request and takes the answer. A game that gives none in time loses its status.
void ask(Game& game, const Request& request);

// The games that a request goes to. `wanted` is a name, a PID or empty. Throws unless the choice is clear.
std::vector<Game> choose(std::vector<Game> games, const std::string& wanted, bool all);

}  // namespace ringside::tools
