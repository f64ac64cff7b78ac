#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "sampler/common_metrics.hpp"
#include "tests/diagnosis/scenes.hpp"

namespace ringside::test {
namespace {

constexpr std::size_t spacing = 40;

struct Score {
  int felt = 0, right = 0;
  std::string mistakes;
};

// Frames in flight absorb part of a stall, so only those that still double a frame's time have to be found.
Score score(const Scene& scene) {
  const std::vector<Batch> batches = scene.game.play();
  const std::vector<Hitch> hitches = diagnose(batches).hitches;
  Score score;
  for (const auto& [index, stall] : scene.game.stalls) {
    const auto is_near = [first = index](std::uint64_t frame) { return frame >= first && frame < first + 6; };
    Frame longest;
    for (const Batch& batch : batches)
      for (const Frame& frame : batch.frames)
        if (is_near(frame.index) && frame.duration() > longest.duration()) longest = frame;
    if (longest.duration() < 2 * scene.frame_time) continue;
    ++score.felt;
    const auto found = std::find_if(hitches.begin(), hitches.end(),
                                    [&](const Hitch& h) { return h.frame == longest.index; });
    if (found != hitches.end() && found->cause == stall.kind)
      ++score.right;
    else
      score.mistakes += text("\n{} of {} ms, frame of {} ms: {}", name_of(stall.kind), stall.length / ms,
                             longest.duration() / ms, found == hitches.end() ? "missed" : found->evidence);
  }
  return score;
}

void add_stalls(Scene& scene, std::mt19937& random) {
  constexpr std::array kinds{Cause::cpu,      Cause::blocked,    Cause::gpu,
                             Cause::pipeline, Cause::allocation, Cause::display};
  scene.game.frames = 61 * spacing;
  for (std::size_t count = 1; count <= 60; ++count) {
    const Nanos length = scene.frame_time * static_cast<Nanos>(12 + random() % 70) / 10;
    scene.game.stalls[count * spacing] = {kinds[count % kinds.size()], length};
  }
}

std::vector<Hitch> hitches_in(const std::vector<Nanos>& frame_times, std::uint64_t first_index = 0) {
  Batch batch;
  for (const Nanos time : frame_times) {
    batch.frames.push_back(
        {.index = first_index + batch.frames.size(), .begin = batch.time, .end = batch.time + time});
    batch.time += time;
  }
  return diagnose({batch}).hitches;
}

// A 50 ms batch at about 2.4 s, and sensors that are read twice a second.
template <typename AddReadings>
Hitch gpu_hitch_with(AddReadings add_readings) {
  std::vector<Batch> batches = ModelGame{.gpu = 8 * ms, .stalls = {{295, {Cause::gpu, 50 * ms}}}}.play();
  for (std::size_t index = 10; index < batches.size(); index += 10) {
    const Nanos time = static_cast<Nanos>(index) * 50 * ms;
    add_readings(batches[index], time, time == 2500 * ms);
  }
  const std::vector<Hitch> hitches = diagnose(batches, {.gpu_id = "ours"}).hitches;
  REQUIRE(hitches.size() == 1);
  return hitches[0];
}

Client client(const std::string& name, std::string engine, double percent, std::string device = "ours") {
  return {.device = std::move(device),
          .pid = static_cast<std::int32_t>(name.size()),
          .name = name,
          .engines = {{std::move(engine), percent}}};
}

TEST_CASE("stalls of every kind get their cause under every bottleneck") {
  std::mt19937 random(7);
  int felt = 0, right = 0;
  for (Scene scene : scenes()) {
    add_stalls(scene, random);
    for (const int variant : {0, 1, 2}) {
      scene.game.background_compile = variant == 1 ? 7 * ms : 0;
      scene.game.spins_on_fences = variant == 2;
      const Score result = score(scene);
      INFO(scene.name, ", variant ", variant, result.mistakes);
      CHECK(result.felt >= 25);
      CHECK(result.right >= result.felt * 95 / 100);
      felt += result.felt;
      right += result.right;
    }
  }
  MESSAGE(right, " of ", felt, " hitches got the right cause");
}

TEST_CASE("frames without GPU times get the right cause or none") {
  std::mt19937 random(8);
  for (Scene scene : scenes()) {
    add_stalls(scene, random);
    scene.game.measure_one_in = 9;
    int wrong = 0;
    std::string mistakes;
    for (const Hitch& hitch : diagnose(scene.game.play()).hitches) {
      const Cause kind = scene.game.stalls[hitch.frame / spacing * spacing].kind;
      const bool is_wait = kind == Cause::gpu || kind == Cause::display;
      if (hitch.cause == kind || (is_wait && hitch.cause == Cause::unknown)) continue;
      ++wrong;
      mistakes += text("\n{}: {}", name_of(kind), hitch.evidence);
    }
    INFO(scene.name, mistakes);
    CHECK(wrong <= 3);
  }
}

TEST_CASE("ordinary jitter and background compiles give no hitches") {
  for (Scene scene : scenes()) {
    INFO(scene.name);
    scene.game.jitter = 0.3;
    scene.game.background_compile = 80 * ms;
    CHECK(diagnose(scene.game.play()).hitches.empty());
  }
}

TEST_CASE("a hitch stands out from both sides") {
  std::vector<Nanos> times(200, 8 * ms);
  SUBCASE("a lasting slowdown does not") {
    std::fill(times.begin() + 100, times.end(), 33 * ms);
    CHECK(hitches_in(times).empty());
  }
  SUBCASE("nor does uneven pacing") {
    for (std::size_t at = 0; at < times.size(); at += 3) times[at] = 16 * ms;
    CHECK(hitches_in(times).empty());
  }
  SUBCASE("nor a delay too short to see") {
    times.assign(200, ms / 2);
    times[100] = 2 * ms;
    CHECK(hitches_in(times).empty());
  }
  SUBCASE("nor the frames with which a game starts") {
    times[0] = times[1] = times[3] = 50 * ms;
    CHECK(hitches_in(times, 1).empty());
  }
  SUBCASE("a capture's first frame, its last and each of a burst do") {
    for (const std::size_t at : {0, 100, 101, 102, 103, 104, 199}) times[at] = 16 * ms;
    const std::vector<Hitch> hitches = hitches_in(times, 5000);
    REQUIRE(hitches.size() == 7);
    CHECK(hitches[1].frame == 5100);
    CHECK(hitches[1].begin == 808 * ms);
    CHECK(hitches[1].duration == 16 * ms);
    CHECK(hitches[1].cause == Cause::unknown);
  }
}

TEST_CASE("work that just misses a refresh is the cause, not the display") {
  const ModelGame game{
      .gpu = 14 * ms, .images = 2, .refresh = 16 * ms, .jitter = 0, .stalls = {{100, {Cause::gpu, 5 * ms}}}};
  const std::vector<Hitch> hitches = diagnose(game.play()).hitches;
  REQUIRE(hitches.size() == 1);
  CHECK(hitches[0].cause == Cause::gpu);
  CHECK(hitches[0].evidence == "19 ms of GPU work in one frame");
}

TEST_CASE("another client is named when it took the time") {
  const auto with_rival = [](const Client& rival) {
    return gpu_hitch_with([&](Batch& batch, Nanos time, bool during) {
      batch.client_lists.push_back({time, Scope::gpu, {client("compositor", "render", during ? 14 : 8)}});
      if (during) batch.client_lists.back().clients.push_back(rival);
    });
  };
  const Hitch hitch = with_rival(client("obs\x1b[2J", "render", 10));
  CHECK(hitch.cause == Cause::other_client);
  CHECK(hitch.evidence == "obs?[2J (pid 7) took 50 ms of GPU time");
  CHECK(with_rival(client("obs", "render", 1)).cause == Cause::gpu);
  CHECK(with_rival(client("obs", "video", 50)).cause == Cause::gpu);
  CHECK(with_rival(client("obs", "render", 50, "another GPU")).cause == Cause::gpu);
}

TEST_CASE("throttling is the cause when it sets in and lowers the clock") {
  const SeriesRef limit = make_series(metrics::gpu_throttled, Scope::gpu, "test", "ours", "thermal");
  const SeriesRef clock = make_series(metrics::gpu_clock, Scope::gpu, "test", "ours");
  const auto with_limit = [&](double before, double low_clock) {
    return gpu_hitch_with([&](Batch& batch, Nanos time, bool during) {
      batch.readings = {{limit, time, during ? 1 : before, {}}, {clock, time, during ? low_clock : 2400, {}}};
    });
  };
  CHECK(with_limit(0, 600).cause == Cause::throttle);
  CHECK(with_limit(0, 600).evidence == "GPU throttled (thermal), 2400 to 600 MHz");
  CHECK(with_limit(0, 2390).cause == Cause::gpu);
  CHECK(with_limit(1, 600).cause == Cause::gpu);
}

}  // namespace
}  // namespace ringside::test
