#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "sampler/records.hpp"

namespace ringside {

// While the layer measures only some submissions, their work can outlast a window's few measured moments,
// and that window alone would read as over 100% busy. This joins such windows to the next ones of the queue.
class WindowPool {
 public:
  // Returns the windows that can now be divided by their `covered`.
  std::vector<QueueWindow> add(const std::vector<QueueWindow>& windows) {
    std::vector<QueueWindow> whole;
    for (QueueWindow window : windows) {
      if (const auto held = held_.extract(window.queue)) {
        if (held.mapped().end == window.begin) {
          join(held.mapped(), window);
        } else {
          whole.push_back(held.mapped());
        }
      }
      const Nanos length = window.end - window.begin;
      if (window.covered < std::min(enough, length / 2) && length < longest) {
        held_[window.queue] = window;
      } else {
        whole.push_back(window);
      }
    }
    return whole;
  }

  // Returns the rest.
  std::vector<QueueWindow> finish() {
    std::vector<QueueWindow> rest;
    for (const auto& [queue, window] : std::exchange(held_, {})) rest.push_back(window);
    return rest;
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

  std::map<std::uint32_t, QueueWindow> held_;
};

}  // namespace ringside
