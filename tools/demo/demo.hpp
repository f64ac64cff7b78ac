#pragma once

#include <functional>
#include <optional>
#include <string>

#include "tools/demo/loads.hpp"

namespace ringside::tools {

struct DemoOptions {
  Load load = Load::normal;
  std::optional<double> seconds;           // from the first frame
  std::string screenshot;                  // taken at the end
  std::function<void()> after_last_frame;  // while the layer still runs
};

// Returns when the window is closed or the time is up.
void play_demo(const DemoOptions& options);

}  // namespace ringside::tools
