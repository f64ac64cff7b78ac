#pragma once

#include <string>
#include <vector>

#include "tools/ctl/games.hpp"

namespace ringside::tools {

std::string as_text(const std::vector<Game>& games);
std::string as_json(const std::vector<Game>& games);

}  // namespace ringside::tools
