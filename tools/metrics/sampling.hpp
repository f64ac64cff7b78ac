#pragma once

#include "sampler/sensors/gpu.hpp"

namespace ringside::tools {

struct SamplingOptions {
  std::string set = "RenderBasic";
  std::vector<std::string> metrics;
  double period_ms = 100;  // 0 for every report
  std::optional<std::int64_t> count;
  std::string recording;
  bool json = false;
  std::vector<std::string> command;  // to sample as one range
};

// Prints samples until it has enough or is interrupted. Returns the exit code, which is the command's.
int sample_metrics(const Gpu& gpu, const SamplingOptions& options);

}  // namespace ringside::tools
