#include "tools/counters/oa/history.hpp"

#include <algorithm>

namespace ringside::counters {

void OaHistory::add(Nanos time, const OaStep& step) {
  constexpr Nanos kept = 4 * second;
  totals_.time = time;
  totals_.counts += step.counts;
  totals_.overruns += step.overrun ? 1 : 0;
  totals_.gaps += step.overrun && step.counts.empty() ? 1 : 0;
  // Context switches report too, at any rate, which must not grow the history.
  if (!points_.empty() && time - points_.back().time < period_ / 2) return;
  points_.push_back(totals_);
  while (time - points_.front().time > kept) points_.pop_front();
}

const OaTotals* OaHistory::at(Nanos time) const {
  const auto later = std::partition_point(points_.begin(), points_.end(),
                                          [time](const OaTotals& point) { return point.time < time; });
  if (later == points_.end()) return nullptr;
  if (later == points_.begin()) return later->time - time <= period_ ? &*later : nullptr;
  const auto earlier = later - 1;
  return time - earlier->time < later->time - time ? &*earlier : &*later;
}

}  // namespace ringside::counters
