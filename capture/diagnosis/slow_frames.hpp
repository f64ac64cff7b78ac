#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "capture/diagnosis/threads.hpp"

namespace ringside::diagnosis {

// A frame that stands out, and how it differs from its neighbours. Each `extra` is beyond their median.
struct SlowFrame {
  Frame frame;
  Nanos usual = 0, usual_cpu = 0, usual_gpu = 0, usual_external = 0;
  Nanos extra_in_display = 0;
  // With frames in flight, a frame is held up by the GPU work of the few before it.
  bool gpu_measured = true;  // for all of those
  Nanos extra_gpu = 0, longest_gpu = 0;
  Nanos extra_external = 0;
  Nanos gpu_late = 0;  // work was ready, and the GPU ran none of the game's

  Span span() const { return {frame.begin, frame.end}; }
  Nanos excess() const { return frame.duration() - usual; }
};

// Finds the frames that stand out from those before and those after, so a lasting slowdown is not one.
class SlowFrames {
 public:
  void add(const Frame& frame, std::deque<SlowFrame>& found);
  void finish(std::deque<SlowFrame>& found);

  Nanos needs_records_from() const { return frames_[std::min(next_, frames_.size() - 1)].begin; }

 private:
  void examine(std::size_t position, std::deque<SlowFrame>& found) const;

  std::vector<Frame> frames_;
  std::size_t next_ = 0;  // the first that has not been examined
};

}  // namespace ringside::diagnosis
