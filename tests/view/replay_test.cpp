#include "tools/view/replay.hpp"

#include <doctest/doctest.h>

#include <random>

#include "sampler/common_metrics.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/view/scripted_capture.hpp"
#include "tools/view/player.hpp"
#include "tools/view/screen.hpp"

using namespace ringside;
using namespace ringside::tools;

namespace {

constexpr Nanos ms = millisecond;

struct Recording {
  test::TempFolder folder;
  std::string path = folder / "game.jsonl.zst";
};

}  // namespace

TEST_CASE_FIXTURE(Recording, "any moment, visited in any order, is what the live HUD had") {
  test::write_capture(path, test::ScriptedGame(), 30 * second);
  Replay replay(path);
  CHECK(replay.end() - replay.begin() == 30 * second);
  CHECK(replay.subject().game == "Scripted %s");
  CHECK(replay.marks().at(0).name == "boss fight");

  std::minstd_rand random(5);
  for (int round = 0; round < 12; ++round) {
    const Nanos time = static_cast<Nanos>(10 + random() % 290) * 100 * ms;
    test::ScriptedGame game;
    SnapshotBuilder builder;
    game.play(builder, time);
    const Snapshot replayed = replay.at(replay.begin() + time), live = builder.build(game.time(), true);
    // The script hands over a frame that ends just after its batch a little early.
    CHECK(replayed.frames.fps.value_or(0) == doctest::Approx(live.frames.fps.value_or(-1)).epsilon(0.005));
    CHECK(replayed.frames.low_fps.value_or(0) ==
          doctest::Approx(live.frames.low_fps.value_or(-1)).epsilon(0.005));
    REQUIRE(replayed.queues.size() == 2);
    CHECK(replayed.queues[0].runnable == live.queues[0].runnable);
    CHECK(replayed.queues[1].queue.name == "compute");
    REQUIRE(replayed.readings.size() == live.readings.size());
    CHECK(*replayed.readings.back().series == *live.readings.back().series);
    CHECK(replayed.readings.back().time == live.readings.back().time);
    CHECK(replayed.clients->clients.at(1).engines.at(2).busy_percent == 7);
    CHECK(replayed.work.submissions.size() == live.work.submissions.size());
  }
}

TEST_CASE_FIXTURE(Recording, "the player jumps from hitch to hitch, and a long stall shows as one") {
  test::write_capture(path, test::ScriptedGame(), 40 * second,
                      {{5 * second, 60 * ms}, {12 * second, 20 * second}});
  Replay replay(path);
  Player player(replay.begin(), replay.end());
  const auto jump = [&](bool forward) {
    player.jump_to_hitch(replay.hitches(), forward);
    return replay.at(player.time()).work.frames.back().duration();
  };
  CHECK(jump(true) == 60 * ms);
  CHECK(replay.at(player.time()).hitches.size() == 1);
  CHECK(jump(true) == 20 * second);
  CHECK(jump(true) == 20 * second);
  const Nanos stall_end = player.time();
  CHECK(replay.present_before(stall_end) == stall_end - 20 * second);
  CHECK(replay.present_after(stall_end - 20 * second) == stall_end);
  CHECK(jump(false) == 60 * ms);
  CHECK(to_seconds(replay.at(replay.begin() + 30 * second).frames.stalled_for) ==
        doctest::Approx(18).epsilon(0.01));
}

TEST_CASE("the overview keeps one slow frame in ten hours") {
  Overview overview;
  for (Nanos time = 0; time < 36'000 * second; time += 100 * ms) {
    overview.add({.begin = time, .end = time + (time == 9000 * second ? 99 : 50) * ms});
  }
  CHECK(overview.worst_between(0, 36'000 * second).frame_ms == 99);
  CHECK(overview.worst_between(9000 * second, 9001 * second).frame_ms == 99);
  CHECK(overview.worst_between(9001 * second, 40'000 * second).frame_ms == 50);
  CHECK(overview.worst_between(-second, 0).frame_ms == 0);
}

TEST_CASE("the player plays to the end, zooms round its position and stays inside the recording") {
  Player player(10 * second, 110 * second);
  player.toggle_play();
  player.change_speed(4);
  player.advance(10 * second);
  CHECK(player.time() == 50 * second);
  player.zoom(10);
  CHECK(player.shown_begin() == 46 * second);
  CHECK(player.shown_span() == 10 * second);
  player.scrub(0.75);
  CHECK(player.time() == 53'500 * ms);
  player.advance(1000 * second);
  CHECK(player.time() == 110 * second);
  CHECK(player.shown_begin() == 100 * second);
  CHECK(!player.playing());
  player.toggle_play();
  CHECK(player.time() == 10 * second);
  player.zoom(1e-9);
  CHECK(player.shown_span() == 100 * second);
}

TEST_CASE_FIXTURE(Recording, "the picture fills a window of any size") {
  test::write_capture(path, test::ScriptedGame(), 3 * second);
  Replay replay(path);
  Player player(replay.begin(), replay.end());
  player.seek(replay.end());
  Screen screen;
  for (const auto& [width, height] : {std::pair{1, 1}, {33, 900}, {640, 360}, {1919, 1081}, {3000, 200}}) {
    const HudImage& image = screen.draw(replay, player, width, height);
    CHECK(std::pair<int, int>(image.width, image.height) == std::pair(width, height));
  }
}

TEST_CASE_FIXTURE(Recording, "a log of another tool is replayed frame by frame") {
  std::string log =
      "\xef\xbb\xbf"
      "Application,ProcessID,MsBetweenPresents\r\n";
  for (int i = 0; i < 2000; ++i) log += i < 1000 ? "game.exe,1,10\r\n" : "game.exe,1,20\r\n";
  test::write_file(folder / "log.csv", log);
  Replay replay(folder / "log.csv");
  CHECK(replay.at(replay.begin() + 9900 * ms).frames.fps.value_or(0) == doctest::Approx(100));
  CHECK(replay.at(replay.begin() + 11'200 * ms).frames.fps.value_or(0) == doctest::Approx(50));
}

TEST_CASE_FIXTURE(Recording, "what cannot be viewed gets a message that names the cause") {
  const auto error_of = [&](const test::Words& arguments, const test::Environment& environment = {}) {
    test::Words command{test::ringside_program(), "view", path};
    command.insert(command.end(), arguments.begin(), arguments.end());
    const test::Outcome outcome = test::run(command, environment);
    return outcome.exit_code == 1 ? outcome.err : "";
  };
  CHECK(test::contains(error_of({}), "No such file"));
  test::write_capture(path, test::ScriptedGame(), 0);
  CHECK(test::contains(error_of({}), "no frames or readings"));
  test::fs::remove(path);
  test::write_capture(path, test::ScriptedGame(), second);
  CHECK(test::contains(error_of({"--at", "5"}), "from 0 to 1.000"));
  CHECK(test::contains(error_of({"--screenshot", folder / "missing/a.png"}), "cannot write"));
  CHECK(test::contains(error_of({}, {{"TMPDIR", folder / "missing"}}), "Set TMPDIR"));
  CHECK(test::contains(
      error_of({}, {{"DISPLAY", {}}, {"WAYLAND_DISPLAY", {}}, {"XDG_RUNTIME_DIR", folder.path()}}),
      "cannot open a window"));
}

TEST_CASE_FIXTURE(Recording, "time counts from the first frame, as in a report") {
  CaptureWriter writer(path, {}, 0);
  const SeriesRef clock = make_series(metrics::gpu_clock, Scope::gpu, "sysfs");
  writer.add({.time = second, .readings = {{clock, second, 2410.0}}});
  writer.add({.time = 3 * second, .frames = {{.begin = 2 * second, .end = 3 * second}}});
  writer.finish();
  Replay replay(path);
  CHECK(replay.begin() == 2 * second);
  CHECK(replay.at(replay.begin()).readings.at(0).value == 2410);
}

TEST_CASE_FIXTURE(Recording, "a screenshot never takes the place of a capture or of the log that it shows") {
  test::write_capture(path, test::ScriptedGame(), second);
  const std::string log = folder / "log.csv";
  test::write_file(log, "frame_time_ms\n8\n9\n");
  for (const std::string& kept : {path, log}) {
    const std::string before = test::read_file(kept);
    CHECK(test::run({test::ringside_program(), "view", log, "--screenshot", kept}).exit_code == 1);
    CHECK((test::read_file(kept) == before));
  }
}
