#pragma once

#include <random>

#include "sampler/records.hpp"

namespace ringside::test {

// Makes the batches of a GPU-bound game with two queues, as many and as noisy as the layer's.
class BusyGame {
 public:
  struct Shape {
    int fps = 144, submits = 20;
    Nanos batch_time = 50 * millisecond;
    // Every so often a frame waits 40 ms for a pipeline. One waits `worst_wait` instead.
    Nanos hitch_interval = 7 * second;
    Nanos worst_at = INT64_MAX, worst_wait = 0;
  };
  static constexpr Nanos start = 86'400 * second;

  explicit BusyGame(const Shape& shape);

  static Subject subject();
  std::shared_ptr<const Batch> next();

  Nanos elapsed() const { return time_ - start; }
  std::uint64_t frames() const { return frames_; }

 private:
  Nanos near(Nanos usual);
  void add_frame(Batch& batch);
  void add_windows(Batch& batch);
  void add_sensors(Batch& batch);

  Shape shape_;
  std::minstd_rand random_{1};
  Nanos time_ = start, frame_end_ = start, next_hitch_, next_load_ = start, next_sensors_ = start;
  std::uint64_t frames_ = 0;
  std::vector<std::pair<SeriesRef, double>> sensors_;  // with their usual values
};

}  // namespace ringside::test
