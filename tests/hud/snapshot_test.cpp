#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "sampler/common_metrics.hpp"
#include "sampler/snapshot_builder.hpp"

using namespace ringside;
using doctest::Approx;

namespace {

constexpr Nanos ms = millisecond;

struct Game {
  SnapshotBuilder builder;
  Nanos time = 50 * second;

  void frames(int count, Nanos duration, Nanos gpu_busy = unknown_time) {
    Batch batch;
    for (int i = 0; i < count; ++i, time += duration)
      batch.frames.push_back({.begin = time, .end = time + duration, .gpu_busy = gpu_busy});
    builder.add(batch);
  }

  void windows(int count, QueueWindow window) {
    for (int i = 0; i < count; ++i) {
      window.begin = time;
      window.end = time += 100 * ms;
      builder.add({.queues = {{0, "graphics"}}, .windows = {window}});
    }
  }

  Snapshot snapshot(Nanos later = 0) { return builder.build(time + later, false); }
};

double number(std::optional<double> value) { return value.value_or(-1); }

float highest(const FrameGraph& graph) {
  float worst = 0;
  for (const FrameGraph::Column& column : graph.worst) worst = std::max(worst, column.frame_ms);
  return worst;
}

constexpr QueueWindow loaded{.submissions = 10,
                             .measured = 10,
                             .covered = 100 * ms,
                             .queued = 40 * ms,
                             .runnable = 150 * ms,
                             .running = 90 * ms,
                             .busy = 90 * ms};

}  // namespace

TEST_CASE("before any record nothing is known") {
  const Snapshot snapshot = Game().snapshot();
  CHECK(!snapshot.frames.fps);
  CHECK(!snapshot.frames.low_fps);
  CHECK(!known(snapshot.frames.stalled_for));
  CHECK(snapshot.queues.empty());
}

TEST_CASE("the frame rate and the means are those of the last second") {
  Game game;
  game.frames(100, 20 * ms, 19 * ms);
  game.frames(150, 8 * ms, 5 * ms);
  const FrameStats stats = game.snapshot(100 * ms).frames;
  CHECK(number(stats.fps) == Approx(125));
  CHECK(to_milliseconds(stats.gpu_busy) == Approx(5));
  CHECK(!known(stats.in_present));
}

TEST_CASE("the 1% low is 1000 over the mean of the slowest 1% of frames, until they leave the graph") {
  Game game;
  game.frames(200, 10 * ms);
  game.frames(1, 50 * ms);
  game.frames(98, 10 * ms);
  game.frames(1, 30 * ms);
  CHECK(number(game.snapshot().frames.low_fps) == Approx(1000 / 30.0));  // (50 + 30 + 10) / 3
  game.frames(530, 10 * ms);
  CHECK(number(game.snapshot().frames.low_fps) == Approx(100));
}

TEST_CASE("one long frame stays in the graph at its full height, at any frame rate") {
  std::minstd_rand random(7);
  for (int round = 0; round < 30; ++round) {
    const Nanos usual = 50 * microsecond << random() % 11,
                spike = usual * 2 + static_cast<Nanos>(random() % (300 * ms));
    Game game;
    game.time = static_cast<Nanos>(random() % 20) * 777 * ms - 10 * second;
    game.frames(static_cast<int>(6 * second / usual), usual);
    game.frames(1, spike);
    game.frames(static_cast<int>(random() % 4800 * ms / usual), usual);
    CHECK(highest(game.snapshot().graph) == Approx(to_milliseconds(spike)));
    game.frames(static_cast<int>(5300 * ms / usual), usual);
    CHECK(highest(game.snapshot().graph) == Approx(to_milliseconds(usual)));
  }
}

TEST_CASE("a game that has stopped presenting shows no frame rate, and a growing frame") {
  Game game;
  game.frames(500, 10 * ms);
  CHECK(!known(game.snapshot(500 * ms).frames.stalled_for));
  for (const Nanos silence : {2 * second, 3600 * second}) {
    const Snapshot snapshot = game.snapshot(silence);
    CHECK(!snapshot.frames.fps);
    CHECK(snapshot.frames.stalled_for == silence);
    CHECK(snapshot.graph.worst.back().frame_ms == Approx(to_milliseconds(silence)));
  }
  game.frames(1, 3600 * second);
  game.frames(150, 10 * ms);
  CHECK(number(game.snapshot().frames.fps) == Approx(100));
}

TEST_CASE("a game at one frame a second is slow, not stalled") {
  Game game;
  game.frames(5, second);
  CHECK(number(game.snapshot(1300 * ms).frames.fps) == Approx(1));
}

TEST_CASE("depths are summed times over summed covered time") {
  Game game;
  game.windows(20, {.submissions = 1, .measured = 1, .covered = 100 * ms, .queued = 900 * ms});  // too old
  game.windows(5, loaded);
  game.windows(5, {.submissions = 10, .measured = 2, .covered = 20 * ms, .running = 6 * ms, .busy = 6 * ms});
  const QueueLoad load = game.snapshot().queues.at(0);
  CHECK(number(load.busy_percent) == Approx(80));  // 96 of 120 ms
  CHECK(number(load.queued) == Approx(40.0 / 120));
  CHECK(number(load.runnable) == Approx(1.25));
  CHECK(number(load.running) == Approx(0.8));
  CHECK(number(load.coverage) == Approx(0.6));
}

TEST_CASE("what is withheld or unmeasured is unknown, not 0") {
  Game game;
  game.windows(10, {.submissions = 1,
                    .covered = 100 * ms,
                    .queued = unknown_time,
                    .runnable = unknown_time,
                    .busy = 50 * ms});
  CHECK(!game.snapshot().queues.at(0).queued);
  CHECK(number(game.snapshot().queues.at(0).busy_percent) == Approx(50));
  game.windows(10, {.submissions = 1});
  CHECK(!game.snapshot().queues.at(0).busy_percent);
}

TEST_CASE("a hung GPU never looks idle") {
  Game game;
  game.windows(600, {.covered = 100 * ms, .running = 100 * ms, .busy = 100 * ms});
  CHECK(number(game.snapshot().queues.at(0).busy_percent) == Approx(100));
  game.windows(10, {.submissions = 1, .covered = 100 * ms});
  CHECK(!game.snapshot(3 * second).queues.at(0).busy_percent);
}

TEST_CASE("a queue has a row only while the game uses it") {
  Game game;
  game.windows(10, {.covered = 100 * ms});
  CHECK(game.snapshot().queues.empty());
  game.windows(1, loaded);
  game.windows(100, {.covered = 100 * ms});
  CHECK(number(game.snapshot().queues.at(0).busy_percent) == 0);
  game.windows(300, {.covered = 100 * ms});
  CHECK(game.snapshot().queues.empty());
}

TEST_CASE("readings and clients expire, and a new source takes the old one's place") {
  Game game;
  const SeriesRef clock = make_series(metrics::gpu_clock, Scope::gpu, "sysfs", "card");
  const SeriesRef power = make_series(metrics::gpu_power, Scope::gpu, "hwmon", "card");
  game.builder.add({.readings = {{clock, game.time, 900}, {power, game.time, {}, "permission denied"}},
                    .client_lists = {{game.time}}});
  CHECK(number(game.snapshot(second).readings.at(0).value) == 900);
  CHECK(game.snapshot(second).clients != nullptr);

  const Snapshot late = game.snapshot(6 * second);
  CHECK(!late.readings.at(0).value);
  CHECK(late.readings.at(0).reason == "no recent reading");
  CHECK(late.readings.at(1).reason == "permission denied");
  CHECK(late.clients == nullptr);

  game.builder.add(
      {.readings = {{make_series(metrics::gpu_clock, Scope::gpu, "pmu", "card"), game.time, 1200}}});
  REQUIRE(game.snapshot().readings.size() == 2);
  CHECK(game.snapshot().readings[0].series->source == "pmu");
}

TEST_CASE("drops add up, and the timeline holds the latest work in order") {
  Game game;
  for (Nanos i = 0; i < 5000; ++i) game.builder.add({.submissions = {{.submitted = i}}, .dropped = 2});
  CHECK(game.snapshot().dropped == 10'000);
  CHECK(game.snapshot().work.submissions.empty());
  const auto submissions = game.builder.build(game.time, true).work.submissions;
  REQUIRE(submissions.size() < 5000);
  for (std::size_t i = 0; i < submissions.size(); ++i)
    REQUIRE(submissions[i].submitted == static_cast<Nanos>(5000 - submissions.size() + i));
}
