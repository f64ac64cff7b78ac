#pragma once

#include <array>
#include <vector>

#include "sampler/snapshot.hpp"

namespace ringside {

// The part of a snapshot that comes from frames. Its memory is bounded at any frame rate.
class FrameHistory {
 public:
  void add(const Frame& frame);
  void describe(Nanos time, FrameStats& stats, FrameGraph& graph) const;

 private:
  struct Mean {
    float total = 0;
    std::uint32_t count = 0;

    void add(Nanos time);
    void add(const Mean& other);
    Nanos value() const;
  };
  // A frame counts in the slice in which it ended.
  struct Slice {
    FrameGraph::Column worst;
    Mean frame_time, gpu_busy, in_acquire, in_present, hud_gpu, own_cpu;
  };

  Slice sum_of_last(int slices) const;
  std::optional<double> low_fps(std::size_t frames) const;

  std::array<Slice, FrameGraph::columns> slices_{};  // a ring
  std::vector<float> frame_times_;                   // the latest, in ms
  Nanos last_end_ = unknown_time, last_duration_ = 0;
};

}  // namespace ringside
