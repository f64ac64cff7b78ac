#pragma once

#include "capture/read/importer.hpp"

namespace ringside::counters {

// Reads a recording in IGT's format. Each OA metric gets one reading, which is its value over the whole.
Importer oa_importer();

}  // namespace ringside::counters
