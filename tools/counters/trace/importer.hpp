#pragma once

#include "capture/read/importer.hpp"

namespace ringside::counters {

// Reads a trace-cmd .dat file. Each ring becomes a queue.
Importer trace_importer();

}  // namespace ringside::counters
