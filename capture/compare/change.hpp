#pragma once

#include <optional>

#include "capture/report/statistics.hpp"

namespace ringside {

struct Interval {
  double low = 0, high = 0;
};

// One run's mean frame rate over another's.
struct Change {
  static constexpr std::size_t fewest_frames = 128;

  double ratio = 1;
  std::optional<Interval> interval;  // 95%; absent if a run has fewer frames than the above

  bool is_gain() const { return interval && interval->low > 1; }
  bool is_loss() const { return interval && interval->high < 1; }
  // Under `share` of the baseline, and not just a baseline's rate that noise has moved there.
  bool falls_below(double share) const;
};

// Both runs must have frames that take time.
Change change_in_frame_rate(const FrameTimes& baseline, const FrameTimes& other);

}  // namespace ringside
