#pragma once

#include "capture/read/importer.hpp"

namespace ringside::tools {

// How every command reads a file: read_capture() with the tools' own importers too, and with a progress bar
// if stderr is a terminal.
FileInfo read_file(const std::string& path, const Consumer& consumer);

}  // namespace ringside::tools
