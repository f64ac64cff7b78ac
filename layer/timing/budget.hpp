#pragma once

#include <array>
#include <cstdint>

#include "sampler/base/clock.hpp"

namespace ringside {

// Decides what share of frames can be measured without costing the game too much.
class Budget {
 public:
  static constexpr double most_brackets = 32;            // a frame
  static constexpr Nanos most_time = 100 * microsecond;  // a frame, or 1% of it if that is more

  // Where a GPU has to copy the timestamps, each bracket makes it wait, at a cost that no CPU clock shows.
  static constexpr double most_stalls = 8;

  struct FrameCost {
    bool measured = false;
    Nanos end = 0, duration = 0;
    std::uint32_t batches = 0, stalling_batches = 0, command_buffers = 0;  // the game's
    Nanos in_driver = 0, in_hooks = 0;                                     // over its submit calls
  };
  void add(const FrameCost& frame);

  double share_to_measure() const;

 private:
  // Medians, because a thread that is pre-empted inside a call makes it look expensive.
  class Recent {
   public:
    void add(double value) { values_[count_++ % values_.size()] = value; }
    bool settled() const { return count_ >= 5; }
    double median() const;
    void clear() { count_ = 0; }

   private:
    std::array<double, 15> values_{};
    std::uint64_t count_ = 0;
  };

  Recent duration_, batches_, stalling_batches_, game_buffers_, in_hooks_;
  Recent measured_per_batch_, plain_per_batch_;  // time in the driver
  Nanos plain_seen_ = 0;
};

}  // namespace ringside
