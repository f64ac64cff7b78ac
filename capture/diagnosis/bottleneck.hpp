#pragma once

#include <optional>

#include "sampler/findings.hpp"

namespace ringside::diagnosis {

// A resource in use for this share of the time is what the game waits for.
inline constexpr double saturated = 0.9;

// Shares of a stretch of frames, from 0 to 1. What was not measured is empty, or 0 for a wait.
struct Shares {
  std::optional<double> gpu, whole_gpu;  // running the game's work; running anybody's
  double external = 0;                   // the game's next batch waited for the display
  // The presenting thread: working or waiting for a core, in present and acquire, on fences, and submitting.
  std::optional<double> work, in_display;
  double in_fences = 0, in_submit = 0;
  // The largest among the other threads.
  double other_work = 0, other_in_display = 0, other_in_fences = 0;
  // Its present call waits for the drawing and copies the picture, so time there need not be vsync.
  bool software_driver = false;
};

// What bounds those frames and, if it is known, how their time divides.
struct Bottleneck {
  Cause cause = Cause::unknown;
  bool has_split = false;
  double cpu_work = 0, gpu_wait = 0, display_wait = 0, blocked = 0;
};

// A close call goes to `previous`.
Bottleneck find_bottleneck(const Shares& shares, Cause previous);

}  // namespace ringside::diagnosis
