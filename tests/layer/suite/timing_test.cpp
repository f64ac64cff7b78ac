#include "tests/layer/suite/suite.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

constexpr Nanos ms = millisecond;

void check_load(const QueueLoad& load, double queued, double runnable, double running,
                double tolerance = 1e-9) {
  CAPTURE(load.queue.name);
  CHECK(std::abs(load.queued.value_or(-1) - queued) <= tolerance);
  CHECK(std::abs(load.runnable.value_or(-1) - runnable) <= tolerance);
  CHECK(std::abs(load.running.value_or(-1) - running) <= tolerance);
  CHECK(std::abs(load.busy_percent.value_or(-1) - 100 * running) <= 100 * tolerance);
}

Recording record(const std::string& gpu, const std::string& script, const std::string& settings = {}) {
  CAPTURE(gpu);
  Rig rig(Driver::fake, gpu);
  check_clean(rig.capture().scripted_clock().settings(settings).play(script));
  return rig.recording();
}

Recording three_queues(const std::string& gpu, const std::string& form = "vkQueueSubmit") {
  return record(gpu, "three_queues extensions=VK_KHR_synchronization2 form=" + form);
}

// In each 20 ms the transfer runs from 5 to 7, compute from 7 to 10 and 10 to 11, and graphics from 11 to 15
// and 15 to 17.
void check_three_queues(const Recording& recording, double tolerance = 1e-9) {
  check_load(recording.load("transfer", 0, 3 * second), 5 / 20.0, 0, 2 / 20.0, tolerance);
  check_load(recording.load("compute", 0, 3 * second), (7 + 7) / 20.0, 3 / 20.0, 4 / 20.0, tolerance);
  check_load(recording.load("graphics", 0, 3 * second), (11 + 11) / 20.0, 4 / 20.0, 6 / 20.0, tolerance);
  CHECK(std::abs(recording.frames.at(50).gpu_busy - 12 * ms) <= tolerance * 20 * ms);
}

}  // namespace

TEST_CASE("a steady game's frames and busy share are exact") {
  const Recording recording = record("", "frames frames=300 frame_us=10000 work_us=4000");
  REQUIRE(recording.frames.size() == 299);
  CHECK(recording.frames[100].duration() == 10 * ms);
  CHECK(recording.frames[100].gpu_busy == 4 * ms);
  CHECK(recording.load("graphics", 0, 2 * second).busy_percent == 40);
  CHECK(recording.subject.gpu_name == "Fake GPU");
  CHECK_FALSE(recording.cut_off);
}

TEST_CASE("depths across three queues are exact through every submit call") {
  for (const char* form : {"vkQueueSubmit", "vkQueueSubmit2", "vkQueueSubmit2KHR"}) {
    CAPTURE(form);
    check_three_queues(three_queues("", form));
  }
}

TEST_CASE("a first timestamp that runs ahead of the previous batch changes nothing") {
  check_three_queues(three_queues("run_ahead"));
}

TEST_CASE("narrow timestamps that wrap, and a clock that drifts or jumps, still give the depths") {
  check_three_queues(three_queues("bits=36 period_ps=52083 wrap_in_ms=1013"), 1e-4);
  check_three_queues(three_queues("wrap_in_ms=1013"));
  check_three_queues(three_queues("drift_ppm=50"), 0.005);
  check_three_queues(three_queues("jump_at_ms=1020"));
  // Between two regular calibrations, too, no window is lost.
  for (const QueueInfo& queue : three_queues("jump_at_ms=1520").queues) CHECK(queue.no_depths_reason == "");
}

TEST_CASE("without host resets, timestamps are copied, and a transfer queue says why it has none") {
  for (const char* gpu : {"no_host_reset", "refuse_extensions"}) {
    const Recording recording = three_queues(gpu);
    CHECK(recording.load("graphics", 0, 3 * second).busy_percent == doctest::Approx(30));
    CHECK(recording.load("compute", 0, 3 * second).busy_percent == doctest::Approx(20));
    CHECK_FALSE(recording.load("transfer").busy_percent);
    CHECK(contains(recording.load("transfer").queue.no_busy_reason, "cannot be reset"));
  }
  check_load(three_queues("no_host_reset").load("graphics", 0, 3 * second), 22 / 20.0, 4 / 20.0, 6 / 20.0);
}

TEST_CASE("a queue without timestamps says so") {
  const QueueLoad load = three_queues("families=gnt").load("compute");
  CHECK_FALSE(load.busy_percent);
  CHECK_FALSE(load.queued);
  CHECK(contains(load.queue.no_busy_reason, "no timestamps"));
}

TEST_CASE("nothing is recorded for a queue that only binds sparse memory") {
  CHECK(record("families=gcs", "sparse").load("compute").busy_percent > 0);
}

TEST_CASE("where the GPU must copy its timestamps, fewer batches are measured") {
  const QueueLoad load = record("no_host_reset", "frames frames=300 submits=24 work_us=100 frame_us=10000")
                             .load("graphics", second);
  CHECK(load.coverage == doctest::Approx(8.0 / 24).epsilon(0.1));
}

TEST_CASE("when the clocks cannot be compared, busy stays and the depths are withheld") {
  for (const char* gpu :
       {"calibration=none", "calibration=noisy", "clock_offset_ms=11850", "clock_offset_ms=-11850"}) {
    CAPTURE(gpu);
    const QueueLoad load =
        record(gpu, "frames frames=300 frame_us=10000 work_us=4000").load("graphics", 0, 2 * second);
    CHECK(load.busy_percent == doctest::Approx(40));
    CHECK_FALSE(load.queued);
    CHECK_FALSE(load.runnable);
    CHECK(contains(load.queue.no_depths_reason, "clock"));
    const Recording three = three_queues(gpu);
    CHECK(three.load("graphics", second, 3 * second).busy_percent == doctest::Approx(30));
    CHECK(three.load("compute", second, 3 * second).busy_percent == doctest::Approx(20));
    CHECK_FALSE(known(three.frames.at(100).gpu_begin));
  }
}

TEST_CASE("a hung GPU is busy, with work waiting behind it") {
  for (const char* gpu : {"", "no_host_reset"})
    check_load(record(gpu, "hang").load("graphics", 0, 2 * second), 0, 2, 1);
}

TEST_CASE("a GPU that hangs in work that could not be timed is unknown, not idle") {
  const QueueLoad load = record("", "unmeasured_hang").load("graphics", 2 * second);
  CHECK_FALSE(load.busy_percent);
  CHECK(contains(load.queue.no_busy_reason, "stuck"));
}

TEST_CASE("work behind a closed gate is queued while it is still held") {
  check_load(record("", "gate count=5 frames=40").load("graphics", 0, second), 5, 0, 0);
}

TEST_CASE("10,000 submissions behind a gate block nothing, and the coverage shows what was missed") {
  const Recording recording = record("", "gate count=10000 frames=20");
  CHECK(recording.load("graphics").coverage < 0.5);
  CHECK(recording.load("graphics", 0, 500 * ms).queued >= 40);
  CHECK(known(recording.frames.at(40).gpu_busy));
}

TEST_CASE("a bracket is reused only after a fence, however early its timestamps show") {
  const Recording recording =
      record("retire_us=15000", "frames frames=200 submits=16 work_us=250 frame_us=10000");
  CHECK(recording.load("graphics", second / 2, 3 * second / 2).busy_percent == 40);
}

TEST_CASE("a submit that fails uses no bracket and counts for nothing") {
  Rig rig(Driver::fake);
  const Outcome outcome = rig.shim("refuse_submits").capture().scripted_clock().play("retried");
  check_clean(outcome);
  CHECK(contains(outcome.out, "again"));
  check_load(rig.recording().load("graphics", 0, 2 * second), 0, 0, 0.4);
}

TEST_CASE("without presents, measuring goes on past the first ring of brackets") {
  CHECK(record("", "repeat thing=submit count=40000").submissions.size() > 4000);
}

TEST_CASE("after a lost device the load is unknown, and says why") {
  Rig rig(Driver::fake);
  CHECK(rig.shim("lose_at=200").capture().scripted_clock().play("until_error").out == "stopped by -4\n");
  CHECK(contains(rig.recording().load("compute").queue.no_busy_reason, "the GPU was lost"));
}

TEST_CASE("a wait for a sparse binding counts as queued") {
  for (const char* script : {"sparse", "sparse mixed"}) {
    const Recording recording = record("", script);
    const Submission& waiter =
        *std::max_element(recording.submissions.begin(), recording.submissions.end(),
                          [](auto& one, auto& other) { return one.finished < other.finished; });
    CHECK(waiter.external_wait);
    CHECK(waiter.eligible - waiter.submitted == 5 * ms);
    CHECK(waiter.finished - waiter.started == 2 * ms);
  }
}

TEST_CASE("work that the host releases while its queue is busy is runnable from then on") {
  for (const std::string relay : {"", "relay=0", "relay=2"}) {
    CAPTURE(relay);
    const Submission waiter = record("", "released_early " + relay).submissions.back();
    CHECK(waiter.eligible - waiter.submitted == 4 * ms);
    CHECK(waiter.started - waiter.submitted == 10 * ms);
  }
}

TEST_CASE("waiting for vsync is neither busy nor runnable, wherever the game feels it") {
  const std::string script = "frames frames=200 frame_us=0 work_us=4000";
  const Recording in_acquire = record("vsync_hz=50", script),
                  in_queue = record("vsync_hz=50 early_acquire", script);
  check_load(in_acquire.load("graphics", second, 3 * second), 0, 0, 0.2);
  CHECK(in_acquire.frames.at(100).in_acquire == 20 * ms);
  const QueueLoad load = in_queue.load("graphics", second, 3 * second);
  CHECK(load.busy_percent == doctest::Approx(20));
  CHECK(load.runnable == 0);
  CHECK(load.queued > 1);
}

TEST_CASE("the HUD's own GPU time is kept apart") {
  const Recording recording = record("hud_us=1500", "frames frames=300 frame_us=10000 work_us=4000");
  CHECK(recording.load("graphics", 0, 2 * second).busy_percent == 40);
  const auto timed = std::count_if(recording.frames.begin(), recording.frames.end(),
                                   [](const Frame& frame) { return frame.hud_gpu == 1500 * microsecond; });
  CHECK(timed >= 15);
}

TEST_CASE("200 submits a frame with idle gaps are sampled, and busy is still right") {
  const std::string script = "frames frames=400 submits=200 work_us=40 gap_us=80 frame_us=0";
  const QueueLoad sampled = record("", script).load("graphics", second, 6 * second);
  CHECK(std::abs(sampled.busy_percent.value_or(0) - 50) <= 3);
  CHECK(sampled.coverage > 0.08);
  CHECK(sampled.coverage < 32.0 / 200 * 1.4);
  const std::string chained = "frames frames=400 submits=40 work_us=400 gap_us=800 frame_us=0 chained";
  CHECK(record("", chained).load("graphics", second, 9 * second).busy_percent ==
        doctest::Approx(50).epsilon(0.002));
  const QueueLoad full = record("", script, "detail=full").load("graphics", second, 6 * second);
  CHECK(full.busy_percent == doctest::Approx(50));
  CHECK(full.coverage == 1);
}

TEST_CASE("32 submits a frame on a cheap driver are all measured") {
  const Recording recording =
      record("buffer_cost_us=1", "frames frames=200 submits=32 work_us=100 frame_us=10000");
  CHECK(recording.load("graphics", second / 2, 2 * second).coverage == 1);
}

TEST_CASE("a driver that charges 25 µs a command buffer is held to 100 µs a frame") {
  for (const int submits : {4, 20, 200}) {
    CAPTURE(submits);
    const Recording recording = record(
        "buffer_cost_us=25", text("frames frames=1500 submits={} work_us=10 gap_us=10 frame_us=0", submits),
        "visible=false");
    // Unmeasured, a frame is its own buffers, one more for the image, and the gaps.
    const Nanos plain = ((submits + 1) * 25 + submits * 10) * microsecond;
    const Nanos mean = (recording.frames.back().end - recording.frames.at(299).end) /
                       static_cast<Nanos>(recording.frames.size() - 300);
    CHECK(mean - plain <= 100 * microsecond);
    CHECK(mean > plain);
  }
}

TEST_CASE("on lavapipe the known loads come out as the host's own clock gives them" *
          doctest::skip(lacks_command())) {
  Rig rig(Driver::lavapipe);
  rig.without_ringside();
  SUBCASE("by the shader clock") {}
  SUBCASE("by copied queries") { rig.shim("compute_only"); }
  Outcome outcome;
  // The host's clock is the truth only while nothing else takes its cores.
  for (int attempt = 0; attempt < 4 && outcome.exit_code != 0; ++attempt)
    outcome = run({ringside_program(), "selftest"}, rig.environment);
  check_clean(outcome);
  CHECK(contains(outcome.out, "PASS"));
}

TEST_CASE("the self-test covers every queue family, and fails a driver whose timestamps are wrong" *
          doctest::skip(lacks_command())) {
  const Outcome right = run({ringside_program(), "selftest"}, Rig(Driver::fake, "families=ct").environment);
  CHECK(contains(right.out, "compute"));
  CHECK(contains(right.out, "transfer"));
  const Outcome wrong =
      run({ringside_program(), "selftest"}, Rig(Driver::fake, "families=g drift_ppm=-500000").environment);
  CHECK(wrong.exit_code == 1);
  CHECK(contains(wrong.out, "FAIL"));
}

TEST_CASE("on lavapipe, whose query read would block, the sampler goes on while a gate is closed") {
  Rig rig(Driver::lavapipe);
  rig.capture().validation().shim("screen=" + rig.folder.path().string());
  LiveGame game(rig, "gate count=3");
  CHECK(eventually([&] {
    if (!contains(game.out(), "held") || !fs::exists(rig.capture_path()) || fs::is_empty(rig.capture_path()))
      return false;
    const Recording recording = rig.recording();
    return !recording.windows.empty() &&
           recording.windows.back().queued == 3 * recording.windows.back().covered;
  }));
  game.stop_cleanly();
}
