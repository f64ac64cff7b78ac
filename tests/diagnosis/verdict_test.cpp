#include <doctest/doctest.h>

#include <algorithm>

#include "sampler/common_metrics.hpp"
#include "tests/diagnosis/scenes.hpp"

namespace ringside::test {
namespace {

std::string verdict_of(const std::vector<Batch>& batches) {
  return std::string(name_of(diagnose(batches).overall.bound_by));
}
std::string verdict_of(const ModelGame& game) { return verdict_of(game.play()); }

int changes_in(const std::vector<Cause>& verdicts) {
  int changes = 0;
  for (std::size_t at = 1; at < verdicts.size(); ++at)
    changes += verdicts[at] != verdicts[at - 1] && verdicts[at - 1] != Cause::unknown;
  return changes;
}

// As in a MangoHud log, or while the HUD is hidden.
std::vector<Batch> frame_times_only(std::vector<Batch> batches) {
  for (Batch& batch : batches) {
    batch.calls.clear();
    batch.thread_loads.clear();
    for (Frame& frame : batch.frames) frame = {.index = frame.index, .begin = frame.begin, .end = frame.end};
  }
  return batches;
}

std::vector<Batch> with_gpu_load(std::vector<Batch> batches, double percent, const std::string& device = "") {
  const SeriesRef series = make_series(metrics::gpu_busy, Scope::gpu, "test", device);
  for (Batch& batch : batches)
    if (!batch.frames.empty()) batch.readings.push_back({series, batch.frames.back().end, percent, {}});
  return batches;
}

TEST_CASE("every bottleneck gets its verdict, which then holds") {
  for (Scene scene : scenes()) {
    for (const int variant : {0, 1, 2, 3, 4}) {
      INFO(scene.name, ", variant ", variant);
      scene.game.measure_one_in = variant == 1 ? 7 : 1;
      scene.game.spins_on_fences = variant == 2;
      scene.game.background_compile = variant == 3 ? 30 * ms : variant == 4 ? 3 * ms : 0;
      const Findings findings = diagnose(scene.game.play());
      CHECK(std::string(name_of(findings.overall.bound_by)) == name_of(scene.bound_by));
      CHECK(findings.verdicts.back() == scene.bound_by);
      CHECK(changes_in(findings.verdicts) == 0);
    }
  }
}

TEST_CASE("compiles of a second each, which are seen late, do not make a limited game CPU-bound") {
  const Findings findings =
      diagnose(ModelGame{.limiter = 10 * ms, .background_compile = 1070 * ms, .frames = 3000}.play());
  CHECK(findings.overall.bound_by == Cause::blocked);
  CHECK(changes_in(findings.verdicts) <= 1);
}

TEST_CASE("the parts of a frame add up to it, and match the work that was done") {
  for (const Scene& scene : scenes()) {
    INFO(scene.name);
    const Verdict verdict = diagnose(scene.game.play()).overall;
    const Nanos sum = verdict.cpu_work + verdict.gpu_wait + verdict.display_wait + verdict.blocked;
    CHECK(std::abs(sum - scene.frame_time) < scene.frame_time / 30);
    CHECK(std::abs(verdict.cpu_work - scene.game.cpu) < scene.game.cpu / 15);
  }
  const Verdict idle_gpu = diagnose(ModelGame{.cpu = 8 * ms, .gpu = 3 * ms}.play()).overall;
  CHECK(to_milliseconds(idle_gpu.submit_to_finish) == doctest::Approx(3).epsilon(0.02));
}

TEST_CASE("with one frame in flight, the larger of the two turns is the bottleneck") {
  CHECK(verdict_of({.cpu = 3 * ms, .gpu = 7 * ms, .frames_in_flight = 1}) == "gpu");
  CHECK(verdict_of({.cpu = 7 * ms, .gpu = 3 * ms, .frames_in_flight = 1}) == "cpu");
  CHECK(verdict_of({.cpu = 3 * ms, .gpu = 7 * ms, .frames_in_flight = 1, .threaded = true}) == "gpu");
  CHECK(verdict_of({.cpu = 2 * ms, .gpu = 5 * ms, .frames_in_flight = 1, .limiter = 12 * ms}) == "blocked");
}

TEST_CASE("a wait for the GPU counts as one, whichever call the driver waits in") {
  // Frames of 10 ms: 1 ms of work, then the GPU's time, then the rest in the present call.
  const auto verdict_with = [](const std::string& gpu_name, Nanos gpu, Call::Kind waits_in) {
    Batch batch;
    for (Nanos begin = 0; begin < 2 * second; begin += 10 * ms) {
      const Nanos in_present = waits_in == Call::Kind::display_wait ? 9 * ms : 9 * ms - gpu;
      batch.frames.push_back({.begin = begin,
                              .end = begin + 10 * ms,
                              .in_present = in_present,
                              .thread_cpu = ms,
                              .gpu_busy = gpu});
      batch.calls.push_back({waits_in, 0, begin + ms, begin + ms + gpu});
    }
    return diagnose({batch}, {.gpu_name = gpu_name}).overall.bound_by;
  };
  CHECK(verdict_with("llvmpipe", 6 * ms, Call::Kind::submit) == Cause::gpu);
  CHECK(verdict_with("llvmpipe", 6 * ms, Call::Kind::display_wait) == Cause::gpu);
  CHECK(verdict_with("llvmpipe", 2 * ms, Call::Kind::submit) == Cause::display);
  CHECK(verdict_with("Radeon", 6 * ms, Call::Kind::display_wait) == Cause::display);
  CHECK(verdict_with("Radeon", 8'600'000, Call::Kind::submit) == Cause::gpu);
}

TEST_CASE("a close second does not take the verdict") {
  for (const bool threaded : {false, true}) {
    CHECK(verdict_of({.cpu = 9 * ms, .gpu = 10 * ms, .threaded = threaded, .jitter = 0.02}) == "gpu");
    CHECK(verdict_of({.cpu = 10 * ms, .gpu = 8'500'000, .threaded = threaded, .jitter = 0.02}) == "cpu");
    CHECK(verdict_of({.cpu = 8 * ms, .gpu = 8 * ms, .refresh = 10 * ms, .threaded = threaded}) == "display");
    CHECK(verdict_of({.cpu = 7 * ms, .gpu = 8 * ms, .limiter = 10 * ms, .threaded = threaded}) == "blocked");
  }
}

TEST_CASE("a game on the border between two verdicts does not flicker") {
  const ModelGame game{.cpu = 2 * ms, .gpu = 9 * ms, .limiter = 10 * ms, .jitter = 0.2, .frames = 6000};
  CHECK(changes_in(diagnose(game.play()).verdicts) <= 1);
}

TEST_CASE("a new bottleneck shows within a second and a half, and both are totalled") {
  ModelGame game{.cpu = 10 * ms, .gpu = 3 * ms, .frames = 800};
  for (std::size_t frame = 300; frame < game.frames; ++frame) game.stalls[frame] = {Cause::gpu, 17 * ms};
  Diagnosis diagnosis({});
  std::vector<Hitch> hitches;
  for (const Batch& batch : game.play()) {
    diagnosis.add(batch, hitches);
    if (batch.frames.empty() || batch.frames.back().end < second) continue;
    if (batch.frames.back().end < 3 * second) CHECK(diagnosis.verdict().bound_by == Cause::cpu);
    if (batch.frames.back().end > 4500 * ms) CHECK(diagnosis.verdict().bound_by == Cause::gpu);
  }
  diagnosis.finish(hitches);
  CHECK(hitches.empty());
  CHECK(std::abs(diagnosis.time_under(Cause::cpu) - 3 * second) < 300 * ms);
  CHECK(std::abs(diagnosis.time_under(Cause::gpu) - 10 * second) < 300 * ms);
}

TEST_CASE("a thread that is kept from a core is CPU-bound, not blocked") {
  for (const bool threaded : {false, true}) {
    std::vector<Batch> batches = ModelGame{.cpu = 10 * ms, .threaded = threaded}.play();
    for (Batch& batch : batches) {
      for (ThreadLoad& load : batch.thread_loads) load.starved = load.cpu /= 2;
      for (Frame& frame : batch.frames) frame.thread_cpu /= 2;
    }
    CHECK(verdict_of(batches) == "cpu");
  }
}

TEST_CASE("without the evidence the verdict is unknown") {
  const std::vector<Batch> bare = frame_times_only(ModelGame{.gpu = 8 * ms}.play());
  const Verdict verdict = diagnose(bare).overall;
  CHECK(verdict.bound_by == Cause::unknown);
  CHECK(!known(verdict.cpu_work));
  CHECK(!known(verdict.submit_to_finish));
  CHECK(verdict_of(std::vector<Batch>{}) == "unknown");
  CHECK(verdict_of(with_gpu_load(bare, 99)) == "gpu");
  CHECK(verdict_of(with_gpu_load(bare, 50)) == "unknown");
  CHECK(diagnose(with_gpu_load(bare, 99, "other GPU"), {.gpu_id = "ours"}).overall.bound_by ==
        Cause::unknown);

  // With no GPU times, a wait may be for the GPU or for vsync.
  for (Scene scene : scenes()) {
    INFO(scene.name);
    scene.game.measure_one_in = 1'000'000;
    const bool waits = scene.bound_by == Cause::gpu || scene.bound_by == Cause::display;
    CHECK(verdict_of(scene.game) == name_of(waits ? Cause::unknown : scene.bound_by));
  }
}

TEST_CASE("one large batch gives what many small ones do") {
  const ModelGame game{
      .cpu = 8 * ms, .threaded = true, .frames = 20'000, .stalls = {{15'000, {Cause::pipeline, 40 * ms}}}};
  Batch whole;
  for (const Batch& batch : game.play()) {
    whole.frames.insert(whole.frames.end(), batch.frames.begin(), batch.frames.end());
    whole.calls.insert(whole.calls.end(), batch.calls.begin(), batch.calls.end());
    whole.thread_loads.insert(whole.thread_loads.end(), batch.thread_loads.begin(), batch.thread_loads.end());
  }
  const Findings findings = diagnose({whole});
  CHECK(findings.overall.bound_by == Cause::cpu);
  REQUIRE(findings.hitches.size() == 1);
  CHECK(findings.hitches[0].cause == Cause::pipeline);
}

}  // namespace
}  // namespace ringside::test
