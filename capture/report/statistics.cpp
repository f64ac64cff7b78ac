#include "capture/report/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

namespace ringside {
namespace {

std::size_t thousandths_of(std::uint64_t count, unsigned thousandths) {
  return (count * thousandths + 999) / 1000;
}

std::optional<double> rate_of(double milliseconds) {
  return milliseconds > 0 ? std::optional(1000 / milliseconds) : std::nullopt;
}

// The `count` slowest frames. Summing what they take beyond the shortest of them leaves ties out.
struct Slowest {
  std::size_t count = 0;
  Nanos shortest = 0;
  double beyond = 0;

  void add(Nanos time) {
    if (time > shortest) beyond += static_cast<double>(time - shortest);
  }
  double mean_milliseconds() const {
    return (static_cast<double>(shortest) + beyond / static_cast<double>(count)) / millisecond;
  }
};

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

// One pass counts the frames in narrow bins, and a second copies out just the bins that hold a wanted rank.
std::vector<Nanos> times_at_ranks(const FrameTimes& frame_times, std::span<const std::size_t> ranks) {
  constexpr Nanos bin_width = 4096;
  const std::size_t last_bin = std::min<std::size_t>(frame_times.size(), 32'767);
  const auto bin_of = [&](Nanos time) {
    return static_cast<std::size_t>(std::clamp<Nanos>(time / bin_width, 0, static_cast<Nanos>(last_bin)));
  };
  std::vector<std::size_t> until_bin(last_bin + 2);  // how many frames lie in earlier bins
  for (const Nanos time : frame_times) ++until_bin[bin_of(time) + 1];
  std::partial_sum(until_bin.begin(), until_bin.end(), until_bin.begin());
  const auto bin_with = [&](std::size_t rank) -> std::size_t {
    return std::upper_bound(until_bin.begin(), until_bin.end(), rank) - until_bin.begin() - 1;
  };

  std::map<std::size_t, std::vector<Nanos>> wanted;
  std::vector<std::vector<Nanos>*> members(last_bin + 1);
  for (const std::size_t rank : ranks) {
    const std::size_t bin = bin_with(rank);
    members[bin] = &wanted[bin];
    members[bin]->reserve(until_bin[bin + 1] - until_bin[bin]);
  }
  for (const Nanos time : frame_times)
    if (std::vector<Nanos>* bin = members[bin_of(time)]) bin->push_back(time);

  std::vector<Nanos> found;
  std::size_t previous = 0;
  for (const std::size_t rank : ranks) {
    const std::size_t bin = bin_with(rank), first = until_bin[bin];
    const auto place_of = [&](std::size_t any) {
      return members[bin]->begin() + static_cast<std::ptrdiff_t>(any - first);
    };
    // Each selection leaves the slower frames behind it, so rising ranks look at fewer and fewer.
    const std::size_t unsorted = previous >= first && previous <= rank ? previous : first;
    std::nth_element(place_of(unsorted), place_of(rank), members[bin]->end());
    found.push_back(*place_of(previous = rank));
  }
  return found;
}

FrameStatistics frame_statistics(const FrameTimes& frame_times) {
  const std::size_t count = frame_times.size();
  if (count == 0) return {};
  const auto percentile = [&](unsigned thousandths) { return thousandths_of(count, thousandths) - 1; };
  Slowest slowest_1{thousandths_of(count, 10)}, slowest_01{thousandths_of(count, 1)};
  const std::vector<Nanos> ranked = times_at_ranks(
      frame_times, std::array{percentile(500), percentile(900), percentile(950), percentile(990),
                              count - slowest_1.count, percentile(999), count - slowest_01.count});
  slowest_1.shortest = ranked[4];
  slowest_01.shortest = ranked[6];

  Statistics spread;
  double total = 0;
  for (const Nanos time : frame_times) {
    spread.add(to_milliseconds(time));
    total += static_cast<double>(time);
    slowest_1.add(time);
    slowest_01.add(time);
  }
  const double mean = total / static_cast<double>(count) / millisecond;
  return {.count = count,
          .mean_fps = rate_of(mean),
          .low_1_fps = rate_of(slowest_1.mean_milliseconds()),
          .low_01_fps = rate_of(slowest_01.mean_milliseconds()),
          .mean = mean,
          .deviation = spread.deviation(),
          .min = spread.min(),
          .max = spread.max(),
          .p50 = to_milliseconds(ranked[0]),
          .p90 = to_milliseconds(ranked[1]),
          .p95 = to_milliseconds(ranked[2]),
          .p99 = to_milliseconds(ranked[3]),
          .p999 = to_milliseconds(ranked[5])};
}

}  // namespace ringside
