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
    QueueLoad load{
        queue, busy_.times(100), queued_.times(1), runnable_.times(1), running_.times(1), coverage_.times(1)};
    // An estimate from sampled submissions can overshoot.
    if (const double busy = load.busy_percent.value_or(0); busy > 100) {
      load.busy_percent = 100;
      if (load.running) *load.running *= 100 / busy;
    }
    return load;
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

inline QueueLoad load_in(const QueueWindow& window) {
  QueueLoadSum sum;
  sum.add(window);
  return sum.load({window.queue});
}

}  // namespace ringside
