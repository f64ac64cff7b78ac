#pragma once

#include <algorithm>
#include <map>

#include "sampler/records.hpp"

namespace ringside {

// While the layer measures only some submissions, their work can outlast a window's few measured moments,
// and that window alone would read as over 100% busy. This joins such windows to the next ones of the queue.
class WindowPool {
 public:
  // Calls `take` with each window that can be divided by its `covered`.
  template <typename Take>
  void add(QueueWindow window, Take take) {
    if (const auto held = held_.extract(window.queue)) {
      if (held.mapped().end == window.begin) {
        join(held.mapped(), window);
      } else {
        take(bounded(held.mapped()));
      }
    }
    const Nanos length = window.end - window.begin;
    if (window.covered < std::min(enough, length / 2) && length < longest) {
      held_[window.queue] = window;
    } else {
      take(bounded(window));
    }
  }

  template <typename Take>
  void finish(Take take) {
    for (const auto& [queue, window] : held_) take(bounded(window));
    held_.clear();
  }

 private:
  static constexpr Nanos enough = 50 * millisecond, longest = second;

  static void join(const QueueWindow& earlier, QueueWindow& window) {
    window.begin = earlier.begin;
    window.submissions += earlier.submissions;
    window.measured += earlier.measured;
    for (const auto time : {&QueueWindow::covered, &QueueWindow::queued, &QueueWindow::runnable,
                            &QueueWindow::running, &QueueWindow::busy}) {
      // Only a damaged file comes near the limit, which keeps its sums from overflowing.
      const bool is_known = earlier.*time >= 0 && window.*time >= 0;
      window.*time = is_known ? std::min(earlier.*time + window.*time, Nanos{INT64_MAX / 4}) : unknown_time;
    }
  }

  static QueueWindow bounded(QueueWindow window) {
    if (window.covered > 0) window.busy = std::min(window.busy, window.covered);
    return window;
  }

  std::map<std::uint32_t, QueueWindow> held_;
};

}  // namespace ringside
