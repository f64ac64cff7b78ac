#include "tools/view/overview.hpp"

#include <algorithm>

namespace ringside::tools {

void Overview::add(const Frame& frame) {
  if (!known(origin_)) origin_ = frame.begin;
  if (frame.end <= std::max(frame.begin, origin_)) return;
  for (; (frame.end - origin_) / slice_time_ >= most_slices; slice_time_ *= 2) {
    const std::size_t half = (slices_.size() + 1) / 2;
    slices_.resize(2 * half);
    for (std::size_t i = 0; i < half; ++i) slices_[i] = worse_of(slices_[2 * i], slices_[2 * i + 1]);
    slices_.resize(half);
  }
  // Starting no earlier than the latest slice keeps the time linear even if frames overlap.
  const auto last = static_cast<std::size_t>((frame.end - 1 - origin_) / slice_time_);
  const auto first = static_cast<std::size_t>(
      std::max<Nanos>((frame.begin - origin_) / slice_time_, std::ssize(slices_) - 1));
  slices_.resize(std::max(slices_.size(), last + 1));
  for (std::size_t i = std::min(first, last); i <= last; ++i)
    slices_[i] = worse_of(slices_[i], column_of(frame));
}

FrameGraph::Column Overview::worst_between(Nanos begin, Nanos end) const {
  FrameGraph::Column worst;
  if (!known(origin_) || end <= origin_) return worst;
  const Nanos last = std::min<Nanos>((end - 1 - origin_) / slice_time_, std::ssize(slices_) - 1);
  for (Nanos i = std::max<Nanos>(begin - origin_, 0) / slice_time_; i <= last; ++i) {
    worst = worse_of(worst, slices_[static_cast<std::size_t>(i)]);
  }
  return worst;
}

}  // namespace ringside::tools
