#pragma once

#include <optional>

#include "sampler/records.hpp"

namespace ringside {

// A queue's busy share and depths over some stretch of time.
struct QueueLoad {
  QueueInfo queue;
  std::optional<double> busy_percent, queued, runnable, running;
  std::optional<double> coverage;  // the share of its submissions that were measured, 0 to 1
};

// Adds up one queue's windows. A figure that a window withholds is left out along with the window's time.
class QueueLoadSum {
 public:
  void add(const QueueWindow& window) {
    busy_.add(window.busy, window.covered);
    queued_.add(window.queued, window.covered);
    runnable_.add(window.runnable, window.covered);
    running_.add(window.running, window.covered);
    coverage_.add(window.measured, window.submissions);
  }

  QueueLoad load(const QueueInfo& queue) const {
    std::optional<double> busy = busy_.times(100);
    if (busy > 100.0) busy = 100;  // an estimate from sampled submissions can overshoot
    return {queue, busy, queued_.times(1), runnable_.times(1), running_.times(1), coverage_.times(1)};
  }

 private:
  struct Ratio {
    double part = 0, whole = 0;

    void add(std::int64_t more_part, std::int64_t more_whole) {
      if (!known(more_part) || more_whole < 0) return;  // measured work may run on into an unmeasured window
      part += static_cast<double>(more_part);
      whole += static_cast<double>(more_whole);
    }
    std::optional<double> times(double factor) const {
      return whole > 0 ? std::optional(factor * part / whole) : std::nullopt;
    }
  };
  Ratio busy_, queued_, runnable_, running_, coverage_;
};

}  // namespace ringside
