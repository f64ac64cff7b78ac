#pragma once

#include <vector>

#include "sampler/snapshot.hpp"

namespace ringside::tools {

// The worst frame in each slice of a whole recording. Slices grow with it, so its memory does not.
class Overview {
 public:
  void add(const Frame& frame);
  FrameGraph::Column worst_between(Nanos begin, Nanos end) const;

 private:
  static constexpr Nanos most_slices = 1 << 19;

  Nanos origin_ = unknown_time, slice_time_ = millisecond;
  std::vector<FrameGraph::Column> slices_;
};

}  // namespace ringside::tools
