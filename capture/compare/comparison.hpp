#pragma once

#include <string>
#include <vector>

#include "capture/compare/change.hpp"
#include "capture/report/summary.hpp"

namespace ringside {

// Runs side by side. The first is the baseline.
struct Comparison {
  struct Run {
    std::string path;
    Summary summary;
    std::optional<Change> change;  // from the baseline
    bool fails = false;
  };

  std::optional<double> least_percent;  // of the baseline's frame rate that a run needs to pass
  std::vector<Run> runs;

  // Throws if the file has no frames.
  void add(std::string path, Summary summary);
  bool fails() const;
};

std::string text_comparison(const Comparison& comparison);
std::string json_comparison(const Comparison& comparison);
std::string html_comparison(const Comparison& comparison);

}  // namespace ringside
