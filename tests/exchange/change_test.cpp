#include "capture/compare/change.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <random>
#include <vector>

namespace ringside::test {
namespace {

struct Noise {
  std::size_t frames = 4000;
  double correlation = 0;  // between neighbouring frames
  double scene_swing = 0;  // slow, and the same in every run
  double hitch_chance = 0;
};

// Frame times of about `mean_ms` that vary by 10%.
FrameTimes play(const Noise& noise, double mean_ms, std::mt19937& random) {
  std::normal_distribution<double> normal;
  std::bernoulli_distribution hitch(noise.hitch_chance);
  FrameTimes times;
  double state = normal(random);
  for (std::size_t frame = 0; frame < noise.frames; ++frame) {
    state = noise.correlation * state + std::sqrt(1 - noise.correlation * noise.correlation) * normal(random);
    const double scene =
        noise.scene_swing * std::sin(9.0 * static_cast<double>(frame) / static_cast<double>(noise.frames));
    times.push_back(
        std::llround(mean_ms * millisecond * std::exp(0.1 * state + scene) * (hitch(random) ? 8 : 1)));
  }
  return times;
}

TEST_CASE("the 95% interval holds the true change that often, however frames are correlated") {
  constexpr int trials = 400;
  std::mt19937 random(11);
  for (const Noise& noise : {Noise{},
                             {.correlation = -0.5},
                             {.correlation = 0.9},
                             {.correlation = 0.99},
                             {.frames = 2000, .correlation = 0.995},
                             {.frames = 200, .correlation = 0.8},
                             {.correlation = 0.9, .scene_swing = 0.4},
                             {.correlation = 0.5, .hitch_chance = 0.003}}) {
    int covered = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const FrameTimes baseline = play(noise, 10, random);
      const Interval interval = change_in_frame_rate(baseline, play(noise, 8, random)).interval.value();
      covered += interval.low <= 1.25 && 1.25 <= interval.high;
    }
    MESSAGE(noise.frames, " frames, correlation ", noise.correlation, ": ", covered, " of ", trials);
    CHECK(covered >= trials * 92 / 100);
  }
}

TEST_CASE("a real gain of 5% is found, also across scenes that differ far more") {
  std::mt19937 random(12);
  const Noise noise{.frames = 8000, .correlation = 0.9, .scene_swing = 0.4};
  int found = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const FrameTimes baseline = play(noise, 10.5, random);
    found += change_in_frame_rate(baseline, play(noise, 10, random)).is_gain();
  }
  CHECK(found >= 95);
}

TEST_CASE("equal runs do not differ, and short ones get no interval") {
  const FrameTimes steady(500, 10 * millisecond), brief(20, 20 * millisecond);
  const Change same = change_in_frame_rate(steady, steady);
  CHECK(same.ratio == 1);
  CHECK(!same.is_gain());
  CHECK(!same.is_loss());
  const Change slower = change_in_frame_rate(steady, brief);
  CHECK(slower.ratio == 0.5);
  CHECK(!slower.interval);
  CHECK(slower.falls_below(0.95));
}

TEST_CASE("a run falls below a limit only beyond the noise") {
  CHECK(Change{0.90, Interval{0.88, 0.92}}.falls_below(0.95));
  CHECK(Change{0.94, Interval{0.91, 0.97}}.falls_below(0.95));
  CHECK(!Change{0.94, Interval{0.86, 1.03}}.falls_below(0.95));
  CHECK(!Change{0.96, Interval{0.95, 0.97}}.falls_below(0.95));
  CHECK(Change{1.02, Interval{1.01, 1.03}}.falls_below(1.05));
}

}  // namespace
}  // namespace ringside::test
