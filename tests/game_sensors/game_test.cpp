#include <doctest/doctest.h>

#include <algorithm>

#include "sampler/common_metrics.hpp"
#include "tests/fake_machine/machine.hpp"
#include "tests/layer/rig.hpp"
#include "tests/support/skip.hpp"

using namespace ringside;
using namespace ringside::test;
using namespace ringside::metrics;

namespace {

struct Game {
  Game() {
    rig.capture().environment.insert({{"RINGSIDE_ROOT", machine.root()}, {"RINGSIDE_GPU", "card0"}});
    rig.environment["RINGSIDE_SERVICE"] = rig.folder / "none";
  }

  FakeMachine machine;
  Rig rig{Driver::fake};
};

std::vector<Reading> values_of(const Recording& recording, const Metric& metric) {
  std::vector<Reading> found;
  std::copy_if(recording.readings.begin(), recording.readings.end(), std::back_inserter(found),
               [&](const Reading& reading) { return reading.series->is(metric) && reading.value; });
  return found;
}

}  // namespace

TEST_CASE_FIXTURE(Game, "a capture holds the whole GPU, and a sensor that never answers holds up nothing") {
  machine.block(machine.add_amd_gpu() + "/gpu_busy_percent");
  machine.set_client(10, 3, "browser", "drm-driver:\tamdgpu\ndrm-client-id:\t4\ndrm-pdev:\t0000:03:00.0\n");
  check_clean(rig.play("frames frames=300 frame_us=10000"));

  const Recording recording = rig.recording();
  CHECK_FALSE(recording.cut_off);
  CHECK(recording.frames.size() == 299);
  CHECK(recording.subject.gpu_id == "0000:03:00.0");
  CHECK(values_of(recording, gpu_busy).empty());
  const std::vector<Reading> power = values_of(recording, gpu_power);
  REQUIRE(power.size() >= 2);
  CHECK(power.back().value == 212);
  CHECK(power.back().series->scope == Scope::gpu);
  REQUIRE(!recording.client_lists.empty());
  CHECK(recording.client_lists.back().scope == Scope::gpu);
  CHECK(recording.client_lists.back().clients.at(0).name == "browser");
}

TEST_CASE_FIXTURE(Game,
                  "inside bubblewrap with no relay, the load and the clients are marked as the game's own") {
  if (lacks_program("bwrap") ||
      lacks(run({"bwrap", "--dev-bind", "/", "/", "--unshare-user", "true"}).exit_code == 0,
            "user namespaces"))
    return;
  machine.add_gpu(0, "i915", "0000:00:02.0");
  machine.set_client(10, 3, "game", i915_fdinfo(1, 0));
  fs::create_directory_symlink("/proc/self", machine.root() + "/proc/self");
  Words command = Rig::game("frames frames=250 frame_us=10000");
  command.insert(command.begin(), {"bwrap", "--dev-bind", "/", "/", "--unshare-user"});
  check_clean(run(command, rig.environment));

  const Recording recording = rig.recording();
  REQUIRE(!values_of(recording, engine_busy).empty());
  CHECK(values_of(recording, engine_busy).back().series->scope == Scope::game);
  CHECK(recording.client_lists.back().scope == Scope::game);
  CHECK(values_of(recording, game_memory).at(0).value > 1e6);
}

TEST_CASE_FIXTURE(Game, "a driver that is none of the machine's GPUs gets no GPU's readings") {
  machine.add_amd_gpu(5, "0000:7f:00.0");
  machine.write("/proc/meminfo", "MemTotal: 4 kB\nMemAvailable: 1 kB\n");
  rig.environment.erase("RINGSIDE_GPU");
  check_clean(rig.play("frames frames=200 frame_us=10000"));
  const Recording recording = rig.recording();
  CHECK(recording.subject.gpu_id.empty());
  CHECK(values_of(recording, gpu_clock).empty());
  CHECK(!values_of(recording, ram_used).empty());
}

TEST_CASE("of two identical cards, the sensors are those of the one that the driver names") {
  for (const char* gpu : {"pci_bus=4", "render_node=129"}) {
    CAPTURE(gpu);
    Game game;
    game.machine.add_amd_gpu(0, "0000:03:00.0");
    game.machine.add_amd_gpu(1, "0000:04:00.0");
    game.rig.environment.erase("RINGSIDE_GPU");
    game.rig.environment["FAKE_GPU"] = gpu;
    Process playing(Rig::game("frames"), game.rig.environment);
    const std::string capture = game.rig.capture_path();
    CHECK(eventually([&] {
      return fs::exists(capture) && !fs::is_empty(capture) &&
             game.rig.recording().subject.gpu_id == "0000:04:00.0";
    }));
  }
}
