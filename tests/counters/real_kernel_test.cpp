// These use their own perf descriptors and their own trace instance, and change nothing else.
#include <doctest/doctest.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"
#include "tests/fake_gpu/queries.hpp"
#include "tests/support/paths.hpp"
#include "tools/counters/pmu/pmu_meter.hpp"
#include "tools/counters/trace/instance.hpp"

namespace ringside::test {
namespace {

using namespace counters;

// No package can supply these, so they are skipped in CI too.
bool kernel_lacks(bool present, const char* what) {
  if (!present) std::printf("SKIPPED: needs %s\n", what);
  return !present;
}

// The machine's tracefs, or failing that a mount that only this process sees.
class Tracefs {
 public:
  Tracefs() {
    if (access((path + "/instances").c_str(), W_OK) == 0) return;
    mounted_ = unshare(CLONE_NEWNS) == 0 && mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0 &&
               mount("tracefs", folder_.path().c_str(), "tracefs", 0, nullptr) == 0;
    path = mounted_ ? folder_.path() : "";
  }
  ~Tracefs() {
    if (mounted_) umount2(path.c_str(), MNT_DETACH);
  }

  bool is_missing() const {
    return kernel_lacks(!path.empty() && fs::exists(path + "/events/signal/signal_generate"),
                        "root and tracefs");
  }
  std::vector<std::string> instances_of(pid_t owner) const {
    std::vector<std::string> names = Host().list(path + "/instances");
    std::erase_if(names,
                  [&](const std::string& name) { return !name.starts_with(text("ringside-{}-", owner)); });
    return names;
  }

  std::string path = tracefs_folder;

 private:
  TempFolder folder_;
  bool mounted_ = false;
};

constexpr Tracepoint signals[] = {{"signal", "signal_generate"}, {"gpu_scheduler", "no_such_event"}};

// The rate of one event, through the meter that the GPU's counters use.
std::optional<double> rate_of(const Pmu& pmu, std::optional<std::uint64_t> config) {
  const auto meter = std::make_shared<PmuMeter>();
  meter->begin_group(pmu, pmu.cpus().front());
  try {
    meter->open(config);  // so that the one that counts is a member of a group
    meter->add({make_series(metrics::gpu_interrupts, Scope::gpu, "pmu"), meter->open(config)});
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  const auto reader = meter->reader();
  sleep_for(200 * millisecond);
  Batch batch;
  reader->sample(now(), batch);
  return batch.readings.empty() ? std::nullopt : batch.readings[0].value;
}

TEST_CASE("the kernel's CPU clock counts a second each second") {
  const Host host;
  const auto rate = rate_of(Pmu(host, "software"), PERF_COUNT_SW_CPU_CLOCK);
  if (kernel_lacks(rate.has_value(), "the right to count system-wide")) return;
  CHECK(rate.value_or(0) == doctest::Approx(1e9).epsilon(0.2));
}

TEST_CASE("the msr PMU's time stamp counter is found by name") {
  const Host host;
  const Pmu msr(host, "msr");
  const auto rate = rate_of(msr, msr.config("tsc"));
  if (kernel_lacks(rate.has_value(), "the msr PMU and the right to use it")) return;
  CHECK(rate > 2e8);
  CHECK(rate < 1e10);
}

TEST_CASE("a real trace instance gives our events in order, on our clock, and is removed") {
  const Tracefs tracefs;
  if (tracefs.is_missing()) return;
  {
    TraceInstance instance(tracefs.path, signals);
    CHECK(tracefs.instances_of(getpid()).size() == 1);
    const Nanos before = now();
    for (int i = 0; i < 500; ++i) kill(getpid(), SIGURG);  // which is ignored
    const Nanos after = now();

    std::vector<Nanos> times;
    const auto keep_ours = [&](Nanos time, Bytes record) {
      if (load<int>(record.data(), 8) == SIGURG && time >= before && time <= after) times.push_back(time);
    };
    eventually([&] { return instance.drain({keep_ours, [](Nanos, Nanos) {}}) > after; });
    CHECK(times.size() >= 500);
    CHECK(std::is_sorted(times.begin(), times.end()));
  }
  CHECK(tracefs.instances_of(getpid()).empty());
}

TEST_CASE("a real buffer that overflows reports the loss") {
  const Tracefs tracefs;
  if (tracefs.is_missing()) return;
  TraceInstance instance(tracefs.path, signals);
  const Nanos before = now();
  int losses = 0;
  const auto note_loss = [&](Nanos from, Nanos until) { losses += from <= before && until > before ? 1 : 0; };
  for (int i = 0; i < 200'000; ++i) kill(getpid(), SIGURG);
  const Nanos after = now();
  eventually([&] { return instance.drain({[](Nanos, Bytes) {}, note_loss}) > after; });
  CHECK(losses >= 1);
}

TEST_CASE("the instance of a killed process stops, and the next one removes it") {
  const Tracefs tracefs;
  if (tracefs.is_missing()) return;
  const pid_t child = fork();
  if (child == 0) {
    const TraceInstance instance(tracefs.path, signals);
    raise(SIGKILL);
  }
  waitpid(child, nullptr, 0);
  for (const std::string& left : tracefs.instances_of(child)) {
    CHECK(Host().line(text("{}/instances/{}/tracing_on", tracefs.path, left)) == "0");
  }
  const TraceInstance next(tracefs.path, signals);
  CHECK(tracefs.instances_of(child).empty());
}

}  // namespace
}  // namespace ringside::test
