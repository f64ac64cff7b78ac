#pragma once

#include <span>

#include "capture/read/importer.hpp"

namespace ringside {

struct ReadOptions {
  std::span<const Importer> more_importers;  // tried after the built-in ones
  std::function<void(double)> progress;      // the share read, 0 to 1
};

// Streams a capture, or any file that an importer recognises, into `consumer`. "-" is standard input. Throws
// std::runtime_error with the file's name and the cause. Commands call tools::read_file(), which fills in the
// options.
FileInfo read_capture(const std::string& path, const Consumer& consumer, const ReadOptions& options = {});

}  // namespace ringside
