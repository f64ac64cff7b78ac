#pragma once

#include "sampler/sensors/catalogue.hpp"

namespace ringside::counters {

// The service's counters, read in this process by a user who has the rights. Never for a game.
SourceKind direct_source();

}  // namespace ringside::counters
