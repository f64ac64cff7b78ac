#include "capture/report/statistics.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "capture/report/plots.hpp"

using namespace ringside;
using doctest::Approx;

TEST_CASE("statistics of a stream") {
  Statistics values;
  CHECK(!values.mean());
  CHECK(!values.deviation());
  for (const double value : {2, 4, 4, 4, 5, 5, 7, 9}) values.add(1e9 + value);
  CHECK(values.min() == 1e9 + 2);
  CHECK(values.max() == 1e9 + 9);
  CHECK(*values.mean() - 1e9 == Approx(5));
  CHECK(*values.deviation() == Approx(2));
}

TEST_CASE("frame statistics agree with sorting") {
  CHECK(!frame_statistics({}).p50);
  CHECK(!frame_statistics({0, 0}).mean_fps);
  std::mt19937 random(3);
  for (const std::size_t count :
       {1, 2, 3, 99, 100, 101, 103, 199, 200, 999, 1000, 1001, 1002, 1003, 2003, 12'342, 12'343}) {
    CAPTURE(count);
    // Frames that are all alike, that tie, that are ordinary, and that take seconds.
    const std::uint32_t spread = std::array{1U, 7U, 9000U, 50'000'000U, 4'000'000'000U}[count % 5];
    FrameTimes times(count);
    for (Nanos& time : times) time = millisecond + static_cast<Nanos>(random() % spread);
    const FrameStatistics found = frame_statistics(times);
    std::sort(times.begin(), times.end());
    const auto covering = [&](std::size_t thousandths) {
      std::size_t frames = 1;
      while (frames * 1000 < count * thousandths) ++frames;
      return frames;
    };
    const auto rate_of_slowest = [&](std::size_t frames) {
      return static_cast<double>(frames) /
             to_seconds(std::accumulate(times.end() - frames, times.end(), Nanos{0}));
    };
    CHECK(found.p50 == to_milliseconds(times[covering(500) - 1]));
    CHECK(found.p90 == to_milliseconds(times[covering(900) - 1]));
    CHECK(found.p95 == to_milliseconds(times[covering(950) - 1]));
    CHECK(found.p99 == to_milliseconds(times[covering(990) - 1]));
    CHECK(found.p999 == to_milliseconds(times[covering(999) - 1]));
    CHECK(*found.mean_fps == Approx(rate_of_slowest(count)));
    CHECK(*found.low_1_fps == Approx(rate_of_slowest(covering(10))));
    CHECK(*found.low_01_fps == Approx(rate_of_slowest(covering(1))));
  }
}

TEST_CASE("ranks may come in any order") {
  std::mt19937 random(4);
  FrameTimes times(3000);
  for (Nanos& time : times) time = 8 * millisecond + static_cast<Nanos>(random() % 20'000);
  std::vector<std::size_t> ranks(500);
  for (std::size_t& rank : ranks) rank = random() % times.size();
  const std::vector<Nanos> found = times_at_ranks(times, ranks);
  std::sort(times.begin(), times.end());
  std::vector<Nanos> expected;
  expected.reserve(ranks.size());
  for (const std::size_t rank : ranks) expected.push_back(times[rank]);
  CHECK(found == expected);
}

TEST_CASE("a curve stays small and keeps its extremes, where they were") {
  Curve curve(100);
  for (int i = 0; i < 100'001; ++i) curve.add(i, i == 77'777 ? 500 : i == 123 ? -3 : 1);
  CHECK(curve.points().size() <= 100);
  CHECK(curve.points().size() >= 50);
  curve.thin_to(1);
  const Curve::Point& all = curve.points().at(0);
  CHECK(all.high == 500);
  CHECK(all.time == 77'777);
  CHECK(all.low == -3);
  CHECK(all.mean() == Approx((99'999 + 500 - 3) / 100'001.0));
}
