#pragma once

#include <deque>

#include "capture/record/packed_batch.hpp"

namespace ringside {

// The flight recorder's memory. When the last 30 s do not fit, it sheds the oldest submissions, and only
// when none is left the oldest batches.
class RecentBatches {
 public:
  static constexpr Nanos span = 30 * second;
  // Leaves room under 16 MB for the heap's fragments, and for the writer during a save.
  static constexpr std::size_t most_memory = 13'000'000;

  void add(PackedRef batch);
  void forget_older(Nanos time);  // than `span` before it

  const std::deque<PackedRef>& batches() const { return batches_; }
  std::vector<std::string> notes() const;  // on what was shed from them

 private:
  void drop_oldest();
  void shed_oldest_submissions();

  std::deque<PackedRef> batches_;
  std::size_t memory_ = 0;
  std::size_t shed_ = 0;  // so many of the oldest have been through the shedding
  Nanos submissions_shed_until_ = unknown_time, batches_shed_until_ = unknown_time;
};

}  // namespace ringside
