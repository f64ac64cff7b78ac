#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sampler/records.hpp"
#include "sampler/span.hpp"

namespace ringside {

// Cuts a game's events into frames, and holds each back until its GPU work has been timed.
class FrameAssembler {
 public:
  explicit FrameAssembler(Nanos patience) : patience_(patience) {}

  struct Present {
    Nanos time = 0;
    std::int32_t thread = 0;
    Nanos thread_cpu = unknown_time;  // that thread's CPU clock; unknown while calls are not being timed
  };
  // Ends the current frame and begins the next.
  void present(const Present& present);

  // For adding to its counts and times.
  Frame& current() { return frames_.back().frame; }
  void add_time(Nanos Frame::*total, Nanos time);

  void add_timed_work(Nanos submitted);
  void add_untimed_work();  // the frame's GPU times will be unknown

  // Takes in the batch's submissions, and appends the frames that are complete or have waited long enough.
  void advance(Batch& batch, bool last);

 private:
  struct Pending {
    Frame frame;
    bool measured = false;
    std::uint32_t unsettled = 0;
    std::vector<Span> running;
  };

  void add(const Submission& submission);
  static void sum_running(Pending& pending);

  Nanos patience_;
  std::deque<Pending> frames_{1};  // the last is the current one; frame 0 is what precedes the first present
  Present previous_;
  std::map<std::uint32_t, Nanos> queue_free_since_;
};

}  // namespace ringside
