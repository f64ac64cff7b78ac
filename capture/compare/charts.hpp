#pragma once

#include <span>
#include <string>

#include "capture/compare/change.hpp"

namespace ringside {

// A to Z, then 27 and on.
std::string run_label(std::size_t index);

struct ChartedRun {
  const FrameTimes* frame_times = nullptr;
  std::optional<Change> change;
};

// Each is a section of the comparison's page, drawn in SVG.
std::string change_chart(std::span<const ChartedRun> runs);
std::string percentile_chart(std::span<const ChartedRun> runs);

}  // namespace ringside
