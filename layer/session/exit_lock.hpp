#pragma once

#include <mutex>

#include "sampler/base/clock.hpp"

namespace ringside {

// At exit a mutex may be held by a thread that is stuck, or by the very one that is exiting.
inline std::unique_lock<std::mutex> lock_briefly(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  const timespec pause = to_timespec(millisecond);
  for (int attempt = 0; attempt < 1000 && !lock && !lock.try_lock(); ++attempt) nanosleep(&pause, nullptr);
  return lock;
}

}  // namespace ringside
