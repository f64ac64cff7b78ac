#pragma once

#include <optional>
#include <unordered_map>

#include "sampler/timeline.hpp"

namespace ringside {

// Gives binary semaphores the counting values that the timeline works with.
class SemaphoreBook {
 public:
  void add_timeline(std::uint64_t semaphore) { entries_[semaphore] = {.timeline = true}; }
  void remove(std::uint64_t semaphore) { entries_.erase(semaphore); }

  SyncPoint signal(SyncPoint point) {
    Entry& entry = entries_[point.object];
    if (!entry.timeline) point.value = entry.pending = ++signals_;
    return point;
  }

  // Empty when the signal did not come from one of the game's batches.
  std::optional<SyncPoint> wait(SyncPoint point) {
    const auto found = entries_.find(point.object);
    if (found == entries_.end()) return std::nullopt;
    if (found->second.timeline) return point;
    point.value = std::exchange(found->second.pending, 0);
    return point.value != 0 ? std::optional(point) : std::nullopt;
  }

  void lend(std::uint64_t semaphore) {
    if (const auto found = entries_.find(semaphore); found != entries_.end()) found->second.pending = 0;
  }

  // After a gap in the events, no binary semaphore's last signal is known.
  void forget_signals() {
    for (auto& [semaphore, entry] : entries_) entry.pending = 0;
  }

 private:
  struct Entry {
    bool timeline = false;
    std::uint64_t pending = 0;  // the signal that no wait has taken yet
  };
  std::unordered_map<std::uint64_t, Entry> entries_;
  std::uint64_t signals_ = 0;
};

}  // namespace ringside
