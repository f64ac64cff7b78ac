// From the fake kernel through the real service and the real layer, to captures, the HUD and `top`.
#include <dlfcn.h>
#include <doctest/doctest.h>

#include <csignal>

#include "overlay/panels/hud_renderer.hpp"
#include "sampler/base/text.hpp"
#include "sampler/snapshot_builder.hpp"
#include "tests/fake_gpu/machine.hpp"
#include "tests/fake_gpu/queries.hpp"
#include "tests/hud/reading.hpp"
#include "tests/support/display.hpp"
#include "tests/support/skip.hpp"
#include "tools/reading/read_file.hpp"

namespace ringside::test {
namespace {

using doctest::Approx;

bool lacks_game() { return lacks_bubblewrap() || lacks_program("vkcube") || lacks_program("Xvfb"); }

// What vkcube must preload to take a layer built with ASan or TSan. Otherwise empty.
std::string sanitizer_runtime() {
  Dl_info library{};
  const void* const symbol = dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path");
  return symbol != nullptr && dladdr(symbol, &library) != 0 ? library.dli_fname : "";
}

// vkcube under `ringside run`, told that the fake GPU is its own, and recorded.
class Game {
 public:
  Game(const ScriptedMachine& machine, const std::string& settings = {}, const Words& sandbox = {})
      : environment_{{"DISPLAY", display_.name()},  {"RINGSIDE_ROOT", machine.root()},
                     {"RINGSIDE_GPU", fake_gpu_id}, {"RINGSIDE_SERVICE", machine.socket()},
                     {"RINGSIDE_CONFIG", settings}, {"XDG_CONFIG_HOME", folder_.path()}},
        process_(command(sandbox), environment_) {}

  // Replays the capture so far, until `seen` likes what the HUD would have.
  bool shows(const std::function<bool(const Batch&)>& seen) {
    const bool shown = eventually(
        [&] {
          sleep_for(300 * millisecond);
          SnapshotBuilder builder;
          Nanos time = 0;
          try {
            tools::read_file(capture(), {.add = [&](const Batch& batch) {
                               builder.add(batch);
                               for (const Reading& reading : batch.readings)
                                 time = std::max(time, reading.time);
                             }});
          } catch (const std::runtime_error&) {
            return false;
          }
          snapshot = builder.build(time, false);
          return seen({.readings = snapshot.readings});
        },
        60 * second);
    if (!shown) MESSAGE(process_.err());
    return shown;
  }

  std::string hud_text(Preset preset = Preset::standard) const {
    HudRenderer renderer;
    renderer.render(snapshot, {.preset = preset});
    return text_drawn();
  }
  std::string report() const { return run({ringside_program(), "report", capture(), "--json"}).out; }
  Outcome mark(const std::string& name) const {
    return run({ringside_program(), "ctl", "mark", name, "--game", std::to_string(process_.pid())},
               environment_);
  }

  Snapshot snapshot;

 private:
  std::string capture() const { return folder_ / "game.jsonl.zst"; }
  Words command(const Words& sandbox) const {
    Words words{ringside_program(), "run", "--capture", capture(), "--"};
    words.insert(words.end(), sandbox.begin(), sandbox.end());
    if (!sanitizer_runtime().empty()) {
      // ASan looks for the C++ library at start-up, and vkcube is a C program.
      const std::string preload = "LD_PRELOAD=" + sanitizer_runtime() + ":libstdc++.so.6";
      words.insert(words.end(), {"env", preload, "ASAN_OPTIONS=detect_leaks=0"});
    }
    words.insert(words.end(), {"vkcube", "--width", "200", "--height", "150"});
    return words;
  }

  TempFolder folder_;
  Display display_{320, 240};
  Environment environment_;
  Process process_;
};

bool has_depths(const Batch& batch) { return value_of(batch, "engine.running", "copy") > 0; }

void check_top(const Outcome& top) {
  INFO(top.err);
  const char* filter =
      "[.[].engines | select(.Blitter.running)] | last | [.[] | .busy, .queued, .runnable, .running]";
  CHECK(query(top.out, filter) == "[60,0.15,0.55,0.8,10,0.7,0.05,0.1]");
}

// Runs until it has printed depths twice, the second time for a whole period.
Outcome run_top(const ScriptedMachine& machine, const Environment& environment) {
  Process top(machine.wrap({ringside_program(), "top", "-J", "-s", "200"}), environment);
  eventually([&] {
    const std::string out = top.out();
    const std::size_t first = out.find("\"runnable\"");
    return first != std::string::npos && out.find("\"period\"", first) != std::string::npos;
  });
  kill(-top.pid(), SIGINT);
  eventually([&] { return top.out().ends_with("]\n"); });
  CHECK(eventually([&] { return machine.trace_instances() == 0; }));
  return {.out = top.out(), .err = top.err()};
}

TEST_CASE("each kind of kernel gives exact depths per engine in captures, the HUD and top") {
  if (lacks_game()) return;
  const std::optional<Kernel> pmu;
  for (const std::optional<Kernel> kernel :
       {{Kernel::scheduler}, {Kernel::old_scheduler}, {Kernel::i915}, pmu}) {
    CAPTURE(static_cast<int>(kernel.value_or(Kernel::amdgpu)));
    ScriptedMachine machine(kernel && kernel != Kernel::i915 ? "amdgpu" : "i915");
    kernel ? machine.play(TraceScript::standard(*kernel)) : machine.add_pmu_with_depths();
    check_top(run_top(machine, {}));  // with its own rights

    const auto service = machine.start_service();
    check_top(run_top(machine, {{"FAKE_UNPRIVILEGED", "1"}}));
    Game game(machine);
    REQUIRE(game.shows(has_depths));
    const std::string hud = game.hud_text();
    CHECK_MESSAGE(contains(hud, "render 60% 0.15 0.55 0.80"), hud);
    CHECK(contains(hud, "copy 10% 0.70 0.05 0.10"));
    CHECK(contains(hud, "wait 2% sema 7%") == !kernel);
    CHECK(query(game.report(),
                R"([.engines[] | select(.instance == "render" and (.metric | test("wait|sema") | not))
                                   | .min, .max | . * 1e6 | round / 1e6])") ==
          "[60,60,0.15,0.15,0.55,0.55,0.8,0.8]");
  }
}

TEST_CASE("a game gets OA metrics periodically, per frame and between marks, and outlives the service") {
  if (lacks_game() || lacks_i915_library()) return;
  const ScriptedMachine machine;
  Game game(machine, "oa=RenderBasic");
  const auto is_explained = [](const Batch& batch) {
    return contains(reason_of(batch, "oa.counters", "RenderBasic"), "needs ringside-service");
  };
  const auto is_measured = [](const Batch& batch) {
    return value_of(batch, "oa.GpuBusy", "RenderBasic") > 0;
  };
  REQUIRE(game.shows(is_explained));
  auto service = machine.start_service();
  REQUIRE(game.shows(is_measured));
  CHECK(contains(game.hud_text(), "GPU Busy 75"));
  CHECK(!contains(game.hud_text(), "needs"));

  CHECK(game.mark("fight").exit_code == 0);
  sleep_for(300 * millisecond);
  CHECK(game.mark("menu").exit_code == 0);
  const auto range = [&](const char* condition) {
    return query_number(game.report(), text(".oa_ranges[] | select({}).mean", condition));
  };
  const char* between_marks = R"(.metric == "oa_range.GpuBusy" and .instance == "fight to menu")";
  CHECK(eventually([&] { return range(between_marks) > 0; }));
  CHECK(range(between_marks) == Approx(75).epsilon(1e-4));
  CHECK(range(R"(.metric == "oa_frame.EuActive")") == Approx(50).epsilon(1e-2));
  CHECK(query_number(game.report(), ".oa.metrics.AvgGpuCoreFrequencyMHz") == Approx(1000).epsilon(1e-4));
  CHECK(query(game.report(), ".oa.metrics | all(. != null)") == "true");

  service.reset();
  CHECK(game.shows(is_explained));
  service = machine.start_service();
  CHECK(game.shows(is_measured));
}

void add_client(const ScriptedMachine& machine, int pid, const std::string& name) {
  const fs::path process = machine.root() / text("proc/{}", pid);
  write_file(process / "comm", name + "\n");
  write_file(process / "fdinfo/5",
             text("drm-driver:\ti915\ndrm-pdev:\t{}\ndrm-client-id:\t{}\ndrm-engine-video:\t1 ns\n",
                  fake_gpu_id, pid));
  fs::create_directories(process / "fd");
  fs::create_symlink("/dev/dri/renderD128", process / "fd/5");
}

TEST_CASE(
    "inside bubblewrap a game gets the service and other processes from the relay, and only from there") {
  if (lacks_game()) return;
  ScriptedMachine outside;
  const ScriptedMachine inside;
  outside.add_pmu_with_depths();
  add_client(outside, 4000001, "browser");
  add_client(inside, 2, "vkcube");
  fs::create_symlink("/proc/self", inside.root() / "proc/self");
  const auto service = outside.start_service();
  const auto sandbox = [&](const Words& more) {
    Words words{"bwrap",          "--bind",        "/",      "/",    "--dev", "/dev",
                "--unshare-user", "--unshare-pid", "--proc", "/proc"};
    words.insert(words.end(), {"--tmpfs", outside.root(), "--setenv", "RINGSIDE_ROOT", inside.root()});
    words.insert(words.end(), more.begin(), more.end());
    return words;
  };

  for (const Words& network : {Words{}, Words{"--unshare-net"}}) {
    Game game(outside, {}, sandbox(network));
    REQUIRE(game.shows([&](const Batch& batch) {
      return has_depths(batch) && game.snapshot.clients && game.snapshot.clients->scope == Scope::gpu;
    }));
    CHECK(game.snapshot.clients->clients.at(0).name == "browser");
    CHECK(contains(game.hud_text(), "render 60% 0.15 0.55 0.80"));
    CHECK(!contains(game.hud_text(), "THIS GAME ONLY"));
  }

  Game alone(outside, {}, sandbox({"--unsetenv", "RINGSIDE_RELAY"}));
  REQUIRE(alone.shows([](const Batch& batch) { return value_of(batch, "engine.busy", "video") == 0; }));
  CHECK(alone.snapshot.clients->scope == Scope::game);
  CHECK(contains(alone.hud_text(), "THIS GAME ONLY"));
  CHECK(
      contains(reason_of({.readings = alone.snapshot.readings}, "engine.queued"), "needs ringside-service"));
}

}  // namespace
}  // namespace ringside::test
