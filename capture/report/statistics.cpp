#include "capture/report/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

namespace ringside {
namespace {

std::size_t thousandths_of(std::uint64_t count, unsigned thousandths) {
  return (count * thousandths + 999) / 1000;
}

double mean_milliseconds(std::span<const Nanos> times) {
  return std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size()) / millisecond;
}

std::optional<double> rate_of(std::span<const Nanos> times) {
  const double mean = mean_milliseconds(times);
  return mean > 0 ? std::optional(1000 / mean) : std::nullopt;
}

}  // namespace

void Statistics::add(double value) {
  min_ = count_ == 0 ? value : std::min(min_, value);
  max_ = count_ == 0 ? value : std::max(max_, value);
  // Welford's update, which stays accurate when the values are large and close together.
  const double distance = value - mean_;
  mean_ += distance / static_cast<double>(++count_);
  squared_distances_ += distance * (value - mean_);
}

std::optional<double> Statistics::deviation() const {
  if (count_ == 0) return std::nullopt;
  return std::sqrt(squared_distances_ / static_cast<double>(count_));
}

FrameStatistics frame_statistics(std::vector<Nanos> frame_times) {
  const std::size_t count = frame_times.size();
  if (count == 0) return {};
  Statistics spread;
  for (const Nanos time : frame_times) spread.add(to_milliseconds(time));

  // Each selection leaves the slower frames behind it, so rising ranks look at fewer and fewer.
  auto unsorted = frame_times.begin();
  const auto select = [&](std::size_t index) {
    const auto nth = frame_times.begin() + static_cast<std::ptrdiff_t>(index);
    std::nth_element(std::exchange(unsorted, nth), nth, frame_times.end());
    return to_milliseconds(*nth);
  };
  const auto percentile = [&](unsigned thousandths) {
    return select(thousandths_of(count, thousandths) - 1);
  };
  // The slowest frames begin at the matching percentile or just after it.
  const auto low = [&](unsigned thousandths) {
    const std::size_t slowest = thousandths_of(count, thousandths);
    select(count - slowest);
    return rate_of(std::span(frame_times).last(slowest));
  };

  FrameStatistics result{.count = count,
                         .mean_fps = rate_of(frame_times),
                         .mean = mean_milliseconds(frame_times),
                         .deviation = spread.deviation(),
                         .min = spread.min(),
                         .max = spread.max()};
  result.p50 = percentile(500);
  result.p90 = percentile(900);
  result.p95 = percentile(950);
  result.p99 = percentile(990);
  result.low_1_fps = low(10);
  result.p999 = percentile(999);
  result.low_01_fps = low(1);
  return result;
}

}  // namespace ringside
