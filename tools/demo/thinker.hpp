#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "sampler/base/clock.hpp"

namespace ringside::tools {

// A game thread that works out the next frame while this one is drawn.
class Thinker {
 public:
  // Waits until the last frame has been worked out, and starts on another that takes `time` of the CPU.
  void next_frame(Nanos time) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return work_ == 0; });
    work_ = time;
    changed_.notify_all();
  }

 private:
  void run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return work_ > 0; })) {
      const Nanos end = read_clock(CLOCK_THREAD_CPUTIME_ID) + work_;
      lock.unlock();
      while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end) {
      }
      lock.lock();
      work_ = 0;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Nanos work_ = 0;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

}  // namespace ringside::tools
