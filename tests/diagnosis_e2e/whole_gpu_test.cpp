// The causes that only the machine's sensors can tell, through the layer on a fake Intel GPU.
#include <doctest/doctest.h>

#include "sampler/base/text.hpp"
#include "tests/diagnosis_e2e/played.hpp"
#include "tests/fake_machine/machine.hpp"

namespace ringside::test {
namespace {

constexpr std::uint64_t stalled_frame = 200;
constexpr Nanos stall = 3 * second;  // so that the test can act within it
constexpr const char* gt = "/sys/class/drm/card0/gt/gt0";

class Machine : public FakeMachine {
 public:
  Machine() {
    add_gpu(0, "i915", "0000:00:02.0");
    set_throttled(false);
    set_rivals_runtime(0);
  }

  void set_throttled(bool throttled) const {
    write(text("{}/rps_act_freq_mhz", gt), throttled ? "300\n" : "2000\n");
    for (const char* file : {"thermal", "status"})
      write(text("{}/throttle_reason_{}", gt, file), throttled ? "1\n" : "0\n");
  }
  void set_rivals_runtime(Nanos time) const { set_client(10, 3, "browser", i915_fdinfo(1, time)); }
};

// Plays a game whose GPU stalls once, and calls `act` with the time since then until the game has gone on.
// Returns the report's "cause: evidence" for the stall.
std::string explain_stall(const std::function<void(const Machine&, Nanos)>& act) {
  const Machine machine;
  Rig rig(Driver::fake);
  rig.capture().environment.insert({{"RINGSIDE_ROOT", machine.root()},
                                    {"RINGSIDE_GPU", "card0"},
                                    {"RINGSIDE_SERVICE", rig.folder / "none"}});
  Process game(Rig::game(text("paced cpu_us=1500 gpu_us=10000 frames={} gpu@{}={}", stalled_frame + 100,
                              stalled_frame, stall / microsecond)),
               rig.environment);
  REQUIRE(eventually([&] {
    sleep_for(50 * millisecond);
    try {
      return rig.recording().frames.size() >= stalled_frame - 2;
    } catch (const std::runtime_error&) {
      return false;  // not written yet
    }
  }));
  for (const Nanos begin = now(); now() - begin < stall; sleep_for(20 * millisecond))
    act(machine, now() - begin);
  check_clean(game.wait());

  const Report report = report_on(rig.capture_path());
  for (const Frame& frame : rig.recording().frames) {
    const auto hitch = report.hitches.find(frame.index);
    if (frame.duration() > stall / 2 && hitch != report.hitches.end())
      return text("{}: {}", hitch->second.cause, hitch->second.evidence);
  }
  return "missed";
}

void check_cause(std::string_view expected, const std::function<void(const Machine&, Nanos)>& act) {
  CHECK(best_of_three([&] {
          const std::string found = explain_stall(act);
          return found.starts_with(expected) ? "" : found;
        }) == "");
}

TEST_CASE("a stall in which another client takes the GPU is blamed on it by name") {
  check_cause("other-client: browser (pid 10)",
              [](const Machine& machine, Nanos time) { machine.set_rivals_runtime(time); });
}

TEST_CASE("a stall in which a limit lowers the clock is blamed on throttling") {
  check_cause("throttle: GPU throttled (thermal), 2000 to 300 MHz",
              [](const Machine& machine, Nanos) { machine.set_throttled(true); });
}

}  // namespace
}  // namespace ringside::test
