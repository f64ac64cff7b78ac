#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sampler/base/clock.hpp"

namespace ringside {

// The minimum, maximum, mean and deviation of a stream of values, in constant memory.
class Statistics {
 public:
  void add(double value);

  std::uint64_t count() const { return count_; }
  std::optional<double> min() const { return if_any(min_); }
  std::optional<double> max() const { return if_any(max_); }
  std::optional<double> mean() const { return if_any(mean_); }
  std::optional<double> deviation() const;  // of the values themselves: the divisor is their count

 private:
  std::optional<double> if_any(double value) const {
    return count_ > 0 ? std::optional(value) : std::nullopt;
  }

  std::uint64_t count_ = 0;
  double min_ = 0, max_ = 0, mean_ = 0, squared_distances_ = 0;
};

// Unlike a vector, it grows without copying itself.
using FrameTimes = std::deque<Nanos>;

// The times that sorting would put at these places, from 0. Rising ranks are quickest.
std::vector<Nanos> times_at_ranks(const FrameTimes& frame_times, std::span<const std::size_t> ranks);

inline constexpr std::string_view low_definition =
    "1000 / the mean of the slowest 1% or 0.1% of frame times in ms";

// Times are in milliseconds. Everything is unknown without frames.
struct FrameStatistics {
  std::uint64_t count = 0;
  std::optional<double> mean_fps;  // frames divided by the sum of their times
  // 1000 / the mean of the slowest 1% and 0.1% of frame times, their number rounded up.
  std::optional<double> low_1_fps, low_01_fps;
  std::optional<double> mean, deviation, min, max;
  // The shortest frame time that so many percent of frames do not exceed.
  std::optional<double> p50, p90, p95, p99, p999;
};

FrameStatistics frame_statistics(const FrameTimes& frame_times);

}  // namespace ringside
