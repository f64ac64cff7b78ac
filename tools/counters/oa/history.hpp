#pragma once

#include <deque>

#include "sampler/base/clock.hpp"
#include "tools/counters/oa/reports.hpp"

namespace ringside::counters {

// The counters' sums up to one report. A sample of any stretch is the difference of two.
struct OaTotals {
  Nanos time = 0;
  std::uint64_t overruns = 0;
  std::uint64_t gaps = 0;  // overruns across which nothing could be counted
  OaCounts counts;
};

// The totals at each report of the last few seconds.
class OaHistory {
 public:
  explicit OaHistory(Nanos period) : period_(period) {}

  void add(Nanos time, const OaStep& step);

  const OaTotals* latest() const { return points_.empty() ? nullptr : &points_.back(); }
  // At the report nearest to `time`, so that neighbouring ranges add up. Nothing outside the history.
  const OaTotals* at(Nanos time) const;

 private:
  Nanos period_;
  OaTotals totals_;
  std::deque<OaTotals> points_;
};

}  // namespace ringside::counters
