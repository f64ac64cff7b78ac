#pragma once

#include <vector>

#include "layer/timing/gpu_clock.hpp"
#include "layer/timing/queue.hpp"

namespace ringside {

// The sampler's side of a queue: brings its timestamps to the timeline and keeps its stock up.
class QueueReader {
 public:
  explicit QueueReader(Queue& queue);

  void expect(const events::Submitted& submitted, Timeline::Ticket ticket);

  // Call before draining the events, so that every slot used by now has its event among them.
  void begin_round() { used_before_events_ = queue_.brackets.used(); }
  // Returns the largest share of the stock that this round used, so that the sampler can keep pace.
  double read(Timeline& timeline, Nanos time, bool all_events_seen, bool measuring);

  void check_on_compiler();  // brings Queue::driver_is_compiling up to date
  void stock_up();           // for the first frames

  std::string no_busy_reason() const;
  std::string no_depths_reason() const;
  const Queue& queue() const { return queue_; }

 private:
  struct Expected {
    std::uint64_t slot;
    Timeline::Ticket ticket;
    Nanos submitted;
    bool start_reported = false;
  };

  void read_timestamps(Timeline& timeline, Nanos time);
  void fail(const std::exception& error);

  Queue& queue_;
  GpuClock clock_;
  std::vector<Expected> expected_;
  std::uint64_t used_before_events_ = 0, slots_seen_ = 0;
  std::uint32_t demand_ = 0;  // batches since the last round, timed or not
  Nanos last_round_ = 0;
  bool stuck_ = false;
  std::string failure_;
};

}  // namespace ringside
