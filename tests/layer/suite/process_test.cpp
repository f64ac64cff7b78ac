// Ringside as a guest in the game's process.
#include <random>
#include <sstream>

#include "tests/layer/suite/suite.hpp"
#include "tests/support/display.hpp"
#include "tests/support/paths.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

std::size_t frames_in(const std::string& capture) {
  return fs::exists(capture) && !fs::is_empty(capture) ? read_recording(capture).frames.size() : 0;
}

}  // namespace

TEST_CASE("in steady state the hooks do not allocate, lock or make a system call" *
          doctest::skip(sanitized)) {
  for (const char* settings : {"visible=true", "visible=false"}) {
    Rig rig(Driver::fake);
    if (contains(settings, "true")) rig.capture();
    const Outcome outcome = run({Rig::test_program("quiet_game")}, rig.settings(settings).environment);
    if (lacks(!contains(outcome.out, "unsupported"), "Linux 5.11, to trap system calls")) return;
    check_clean(outcome);
    int longest_quiet_run = 0, noisy_frames = 0;
    std::istringstream(outcome.out) >> longest_quiet_run >> noisy_frames;
    CHECK(longest_quiet_run == 600);
    CHECK(noisy_frames > 0);  // the first frame sets things up, which shows that the watch works
  }
}

TEST_CASE("memory, threads and descriptors stay flat") {
  for (const char* script : {"repeat thing=swapchain count=1000", "repeat thing=instance count=200",
                             "repeat thing=submit count=1000000"}) {
    CAPTURE(script);
    Rig rig(Driver::fake);
    // The flight recorder is meant to fill up.
    const Outcome outcome = rig.settings("recorder=off").scripted_clock().play(script);
    check_clean(outcome);
    std::array<int, 3> early{}, late{};
    std::istringstream(outcome.out) >> early[0] >> early[1] >> early[2] >> late[0] >> late[1] >> late[2];
    CHECK(late[0] - early[0] < 256);
    CHECK(late[1] <= early[1]);
    CHECK(late[2] <= early[2]);
    CHECK(late[2] >= 3);  // the standard streams, which shows that both footprints were read
    if (contains(script, "instance") && !sanitized) CHECK(late[1] == 1);
  }
}

TEST_CASE("500 exits in mid-frame keep the game's exit code") {
  std::minstd_rand random(5);
  int wrong = 0;
  for (int i = 0; i < (sanitized ? 40 : 500); ++i) {
    Rig rig(Driver::fake);
    if (i % 3 == 0) rig.capture();
    // Early exits meet our threads as they start, and late ones meet them drawing.
    const auto after = random() % (i % 10 == 0 ? 150'000 : 30'000);
    const Outcome outcome = rig.play(text("exit after_us={}{}", after, i % 2 == 0 ? " aside" : ""));
    INFO(i, ": ", outcome.err);
    if (outcome.exit_code != 42 && wrong++ == 0) FAIL_CHECK("exit code ", outcome.exit_code);
  }
  CHECK(wrong == 0);
}

TEST_CASE("an exit waits while lavapipe compiles our shaders" * doctest::skip(sanitized)) {
  int crashes = 0;
  for (int i = 0; i < 60; ++i) {
    Rig rig(Driver::lavapipe);
    rig.shim("screen=" + rig.folder.path().string()).environment["MESA_SHADER_CACHE_DISABLE"] = "true";
    crashes +=
        rig.play(text("exit aside shader width=64 height=64 after_us={}", i * 1500)).exit_code == 42 ? 0 : 1;
  }
  // Without the wait, a fifth crash. With it, the driver must add an exit handler in the 0.1 ms before the
  // exit.
  CHECK(crashes <= 1);
}

TEST_CASE("a game that exits without destroying anything has a whole capture") {
  Rig rig(Driver::fake);
  CHECK(rig.capture().scripted_clock().play("exit after_us=20000").exit_code == 42);
  CHECK(rig.recording().frames.size() == 199);
  CHECK_FALSE(rig.recording().cut_off);
}

TEST_CASE("no Vulkan call is made at exit") {
  Rig rig(Driver::fake);
  const Outcome outcome = rig.shim("").capture().scripted_clock().play("exit after_us=20000");
  CHECK(outcome.exit_code == 42);
  CHECK(outcome.err == "");
}

TEST_CASE("a program that only lists the GPUs gets no thread or descriptor of ours") {
  const auto footprint = [](const Rig& rig) {
    const Outcome outcome = rig.play("lists_gpus");
    check_clean(outcome);
    return outcome.out.substr(outcome.out.find(' '));
  };
  CHECK(footprint(Rig(Driver::fake)) == footprint(Rig(Driver::fake).without_ringside()));
}

TEST_CASE("a killed game loses at most the last half second of its capture") {
  Rig rig(Driver::fake);
  LiveGame game(rig.capture(), "frames work_us=2000");
  REQUIRE(eventually([&] { return frames_in(rig.capture_path()) > 100; }));
  sleep_for(330 * millisecond);
  const Nanos killed = now();
  game.send_signal(SIGKILL);
  game.wait();
  CHECK(killed - rig.recording().frames.back().end < 500 * millisecond);
}

TEST_CASE("a capture that cannot be written does not disturb the game, and ctl says why") {
  Rig rig(Driver::fake);
  write_file(rig.folder / "file", "");
  rig.environment["RINGSIDE_CAPTURE"] = rig.folder / "file/capture.jsonl.zst";
  LiveGame game(rig, "frames");
  CHECK(eventually([&] { return contains(rig.ctl({"--json"}).out, "failed"); }));
  game.send_signal(SIGUSR1);
  CHECK(game.wait().exit_code == 0);
}

TEST_CASE("one capture runs on when the game starts Vulkan again") {
  Rig rig(Driver::fake);
  check_clean(rig.capture().play("restart"));
  CHECK(rig.recording().frames.size() == 59);
}

TEST_CASE("a program that only probes the GPU does not take the capture's name") {
  Rig rig(Driver::fake);
  check_clean(rig.capture().play("bare"));
  CHECK_FALSE(fs::exists(rig.capture_path()));
}

TEST_CASE("the flight recorder saves frame times from while the HUD was hidden") {
  for (const bool always : {false, true}) {
    Rig rig(Driver::fake);
    LiveGame game(rig.settings(always ? "visible=false,recorder=always" : "visible=false"),
                  "frames work_us=1000 submits=3");
    REQUIRE(eventually([&] { return contains(game.out(), "playing"); }));
    sleep_for(300 * millisecond);
    CHECK(rig.ctl({"save", rig.capture_path()}).exit_code == 0);
    game.stop_cleanly();
    const Frame frame = rig.recording().frames.at(3);
    CHECK(frame.submissions == 3);
    CHECK(frame.gpu_busy == (always ? 3 * millisecond : unknown_time));
  }
}

TEST_CASE("a full ring drops events and counts them") {
  Rig rig(Driver::fake);
  // One call's events go in together or not at all, and these are more than the ring holds.
  check_clean(rig.capture().scripted_clock().play("frames frames=3 waits=20000"));
  CHECK(rig.recording().dropped >= 40000);
}

#ifndef __SANITIZE_THREAD__  // which cannot follow a fork with threads
TEST_CASE("forked children exit normally and inherit no descriptor") {
  Rig rig(Driver::fake);
  rig.environment["ASAN_OPTIONS"] = "detect_leaks=0";  // a child cannot see the other threads' stacks
  const Outcome with = rig.capture().play("fork");
  check_clean(with);
  CHECK(with.out == rig.without_ringside().play("fork").out);
}

TEST_CASE("in a forked child, whose copy of our threads and locks is dead, Ringside does nothing") {
  const Outcome outcome = Rig(Driver::fake).settings("visible=false").play("fork_and_play");
  check_clean(outcome);
  CHECK(outcome.out == "false\ntrue\n");
}
#endif

TEST_CASE("a thread that is ended inside a Vulkan call does not take the game with it" *
          doctest::skip(sanitized)) {
  const Display display;
  Rig rig(Driver::lavapipe);
  rig.environment["DISPLAY"] = display.name();
  const Outcome outcome = rig.play("end_thread x11");
  check_clean(outcome);
  CHECK(outcome.out == "waiting\nended\n");
}

TEST_CASE("our threads take none of the game's signals, handlers, affinity or policy") {
  Rig rig(Driver::fake);
  const Outcome outcome = rig.capture().play("signals");
  check_clean(outcome);
  if (!sanitized) CHECK_FALSE(contains(outcome.out, "false"));
}

TEST_CASE(
    "a game with a decimal comma and its own ImGui and spdlog keeps them, and its capture is the same") {
  std::vector<std::string> reports;
  for (const bool comma : {false, true}) {
    Rig rig(Driver::fake);
    const Outcome outcome = CallLog::keep(rig)
                                .capture()
                                .settings("scale=1.5")
                                .scripted_clock()
                                .play(comma ? "locale comma" : "locale");
    check_clean(outcome);
    CHECK(outcome.out == (comma ? "1,5\n" : "1.5\n"));
    CHECK(CallLog(rig).paintings().size() > 100);
    const Outcome report =
        run({"sh", "-c", R"("$0" report --json "$1" | jq -c '[.frames, .fps, .frame_time_ms, .queues]')",
             ringside_program(), rig.capture_path()});
    CHECK(contains(report.out, "7.3"));
    reports.push_back(report.out);
  }
  CHECK(reports[0] == reports[1]);
}

TEST_CASE("a bad setting is named once on stderr, and the game starts") {
  Rig rig(Driver::fake);
  const Outcome outcome = rig.settings("postion=top-right,scale=nan").play("restart");
  CHECK(outcome.exit_code == 0);
  CHECK(outcome.out.empty());
  CHECK(contains(outcome.err, "position"));
  CHECK(std::count(outcome.err.begin(), outcome.err.end(), '\n') == 2);
}

TEST_CASE("each architecture's layer is named after it, since older loaders keep only one of a name") {
  int manifests = 0;
  for (const auto& file : fs::directory_iterator(product_tree() / "share/vulkan/implicit_layer.d")) {
    const std::string architecture = file.path().stem().extension().string().substr(1);
    CHECK(contains(read_file(file), text(R"("name": "VK_LAYER_RINGSIDE_hud_{}")", architecture)));
    ++manifests;
  }
  CHECK(manifests > 0);
}

TEST_CASE("under Wine a capture is named after the game's .exe") {
  Rig rig(Driver::fake);
  Process game({"bash", "-c", R"(exec -a 'C:\Program Files\Some Game\Some Long Game.exe' "$0" frames)",
                Rig::test_program("game")},
               rig.environment);
  REQUIRE(eventually([&] { return contains(game.out(), "playing"); }));
  CHECK(contains(rig.ctl({"save"}).out, "Some"));
  const fs::path saved = *fs::directory_iterator(rig.folder / "data/ringside/captures");
  CHECK(read_recording(saved).subject.game == "Some Long Game.exe");
}
