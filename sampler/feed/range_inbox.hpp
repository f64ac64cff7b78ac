#pragma once

#include <mutex>
#include <utility>

#include "sampler/feed/protocol.hpp"

namespace ringside::feed {

// Takes frames and marks from the thread that makes them to the one that asks for their OA samples.
class RangeInbox {
 public:
  void add(const Batch& batch, bool with_frames) {
    const std::lock_guard lock(mutex_);
    for (const Frame& frame : batch.frames) {
      if (with_frames && known(frame.gpu_begin) && known(frame.gpu_end)) {
        frames_.push_back({frame.end, frame.gpu_begin, frame.gpu_end});
      }
    }
    marks_.insert(marks_.end(), batch.marks.begin(), batch.marks.end());
    keep_latest(frames_, most_frames);
    keep_latest(marks_, most_marks);
  }

  void take(Request& request) {
    const std::lock_guard lock(mutex_);
    request.frames = std::exchange(frames_, {});
    request.marks = std::exchange(marks_, {});
  }

 private:
  static void keep_latest(auto& items, std::size_t count) {
    if (items.size() > count) items.erase(items.begin(), items.end() - static_cast<std::ptrdiff_t>(count));
  }

  std::mutex mutex_;
  std::vector<FrameRange> frames_;
  std::vector<Mark> marks_;
};

}  // namespace ringside::feed
