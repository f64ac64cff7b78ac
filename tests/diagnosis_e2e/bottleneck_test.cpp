#include <doctest/doctest.h>

#include <array>
#include <list>
#include <random>

#include "sampler/base/text.hpp"
#include "tests/diagnosis_e2e/played.hpp"

namespace ringside::test {
namespace {

constexpr Nanos frame_time = 10 * millisecond;  // in every scene

struct Scene {
  const char* bound_by;
  const char* script;
  const char* fake_gpu = "";
};

constexpr std::array<Scene, 5> scenes{{
    {"gpu", "cpu_us=1500 gpu_us=10000"},
    {"cpu", "cpu_us=10000 gpu_us=3000"},
    {"display", "cpu_us=1500 gpu_us=3000", "vsync_hz=100"},
    {"display", "cpu_us=1500 gpu_us=3000", "vsync_hz=100 early_acquire"},
    {"blocked", "cpu_us=1500 gpu_us=3000 limit_us=10000"},
}};

// The threaded game's presenter must not meet the window's own fence wait.
constexpr std::array<const char*, 2> threadings{"in_flight=3", "threaded in_flight=8"};

struct Game {
  Game(const Scene& scene, const std::string& more)
      : name(text("{} {} {}", scene.script, scene.fake_gpu, more.substr(0, more.find(' ')))),
        rig(Driver::fake, scene.fake_gpu),
        process(Rig::game(text("paced {} {}", scene.script, more)), rig.capture().environment) {}

  Report finish() {
    check_clean(process.wait());
    return report_on(rig.capture_path());
  }

  std::string name;
  Rig rig;
  Process process;
};

std::string wrong_verdict(const Scene& scene, const std::string& more) {
  const Report report = Game(scene, more).finish();
  return report.bound_by == scene.bound_by ? "" : report.json;
}

TEST_CASE("every bottleneck gets its verdict, with one thread and threaded like DXVK") {
  for (const Scene& scene : scenes) {
    for (const char* threading : threadings) {
      INFO(scene.script, " ", scene.fake_gpu, " ", threading);
      CHECK(best_of_three([&] { return wrong_verdict(scene, text("{} frames=130", threading)); }) == "");
    }
  }
}

TEST_CASE("a thread that compiles in the background does not make a game CPU-bound") {
  for (const char* threading : threadings)
    CHECK(best_of_three([&] {
            return wrong_verdict(scenes.back(), text("{} frames=130 compile_us=30000", threading));
          }) == "");
}

struct Score {
  int felt = 0, right = 0;
  std::string mistakes;
};

using Stalls = std::map<std::uint64_t, std::pair<std::string, Nanos>>;

// Frames in flight absorb part of a stall, so only those that still double a frame's time have to be found.
void add_score(Game& game, const Stalls& stalls, Score& score) {
  const Report report = game.finish();
  const std::vector<Frame> frames = game.rig.recording().frames;
  for (const auto& [index, stall] : stalls) {
    Frame longest;
    for (const Frame& frame : frames)
      if (frame.index - index < 6 && frame.duration() > longest.duration()) longest = frame;
    if (longest.duration() < 2 * frame_time) continue;
    ++score.felt;
    const auto found = report.hitches.find(longest.index);
    if (found != report.hitches.end() && found->second.cause == stall.first)
      ++score.right;
    else
      score.mistakes += text("{}: {} of {} ms, frame {} of {} ms: {}\n", game.name, stall.first,
                             stall.second / millisecond, longest.index, longest.duration() / millisecond,
                             found == report.hitches.end() ? "missed" : found->second.evidence);
  }
}

TEST_CASE("95% of injected hitches are found with their cause") {
  constexpr std::array kinds{"cpu", "gpu", "pipeline", "blocked", "allocation", "display"};
  constexpr std::uint64_t spacing = 20, per_game = 15;
  std::mt19937 random(6);
  std::size_t count = 0;
  const auto attempt = [&] {
    Score score;
    for (const Scene& scene : scenes) {
      // The two games of a scene play at once, a core each.
      std::list<std::pair<Game, Stalls>> games;
      for (const char* threading : threadings) {
        Stalls stalls;
        std::string script = text("{} frames={}", threading, spacing * (per_game + 2));
        for (std::uint64_t frame = 2 * spacing; stalls.size() < per_game; frame += spacing) {
          // Without vsync, the other images carry the game past one that the display holds.
          const std::size_t usable = kinds.size() - (*scene.fake_gpu == 0 ? 1 : 0);
          const auto& stall = stalls[frame] = {kinds[count++ % usable],
                                               frame_time * static_cast<Nanos>(15 + random() % 60) / 10};
          script += text(" {}@{}={}", stall.first, frame, stall.second / microsecond);
        }
        games.emplace_back(std::piecewise_construct, std::tie(scene, script), std::tie(stalls));
      }
      for (auto& [game, stalls] : games) add_score(game, stalls, score);
    }
    const std::string result =
        text("{} of {} hitches got the right cause\n{}", score.right, score.felt, score.mistakes);
    MESSAGE(result);
    return score.felt >= 100 && 100 * score.right >= 95 * score.felt ? "" : result;
  };
  CHECK(best_of_three(attempt) == "");
}

// On the scripted clock, since a busy machine adds real hitches.
TEST_CASE("a steady game with ordinary jitter has no hitches") {
  for (const Scene& scene : scenes) {
    INFO(scene.script, " ", scene.fake_gpu);
    Rig rig(Driver::fake, scene.fake_gpu);
    check_clean(
        rig.capture().scripted_clock().play(text("paced {} frames=400 jitter_percent=25", scene.script)));
    const Report report = report_on(rig.capture_path());
    CHECK(report.mean_fps == doctest::Approx(100).epsilon(0.03));
    CHECK(report.hitches.empty());
  }
}

}  // namespace
}  // namespace ringside::test
