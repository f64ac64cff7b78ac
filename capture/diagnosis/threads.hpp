#pragma once

#include <algorithm>
#include <vector>

#include "sampler/records.hpp"

namespace ringside::diagnosis {

// A stretch of time is judged this long after its end, when the thread loads that cover it have come.
inline constexpr Nanos settling_time = 120 * millisecond;

// A longer record is damaged, and sums of such would overflow.
inline constexpr Nanos longest_record = 24 * 3600 * second;

struct Span {
  Nanos begin = 0, end = 0;

  Nanos length() const { return end - begin; }
  Nanos overlap(Nanos from, Nanos to) const {
    return std::max<Nanos>(0, std::min(end, to) - std::max(begin, from));
  }
};

inline double ratio(Nanos part, Nanos whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}
inline Nanos scaled(Nanos time, double factor) {
  return static_cast<Nanos>(static_cast<double>(time) * factor);
}

// What one thread did in a span.
struct ThreadUse {
  std::int32_t thread = 0;
  Nanos pipeline = 0, allocation = 0, gpu_wait = 0, display_wait = 0, submit = 0;
  // Shares of the span, spread evenly over each reading and so only as sharp as the readings.
  double running = 0, starved = 0;

  Nanos in_calls() const { return pipeline + allocation + gpu_wait + display_wait + submit; }
};

// The recent calls and loads of the game's threads.
class Threads {
 public:
  void add(const Call& call);
  void add(ThreadLoad load);
  void forget_before(Nanos time);

  std::vector<ThreadUse> use_in(Span span) const;
  const std::vector<Call>& calls() const { return calls_; }
  const std::vector<ThreadLoad>& loads() const { return loads_; }

 private:
  std::vector<Call> calls_;
  std::vector<ThreadLoad> loads_;
};

ThreadUse use_of(std::int32_t thread, const std::vector<ThreadUse>& uses);

}  // namespace ringside::diagnosis
