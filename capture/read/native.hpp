#pragma once

#include "capture/read/importer.hpp"

namespace ringside {

// Ringside's own captures, compressed or not.
Importer native_importer();

}  // namespace ringside
