#pragma once

#include <optional>
#include <string>

namespace ringside::tools {

struct ViewOptions {
  std::string file;
  std::optional<double> at;  // seconds from the start, paused
  std::string screenshot;    // drawn without a window
};

void view(const ViewOptions& options);

}  // namespace ringside::tools
