#pragma once

#include "tools/command.hpp"

namespace ringside::tools {

// The whole of the program ringside-service.
Command service_program();

}  // namespace ringside::tools
