// The real service, on a fake machine.
#include <doctest/doctest.h>

#include <csignal>

#include "sampler/base/text.hpp"
#include "tests/fake_gpu/machine.hpp"
#include "tests/fake_gpu/queries.hpp"

namespace ringside::test {
namespace {

using doctest::Approx;

const feed::Request everything{
    {.device = fake_gpu_id, .engines = true, .sensors = true, .physical_engines = true}};

Batch read_from(const ScriptedMachine& machine, std::string_view name, std::string_view instance = {}) {
  const auto service = machine.start_service();
  feed::Connection connection(machine.socket());
  return ask_until(connection, everything, name, instance, 2);
}

TEST_CASE("i915's PMU gives each engine, each class and each GT") {
  if (lacks_bubblewrap()) return;
  ScriptedMachine machine;
  constexpr std::uint64_t gt1 = 1ULL << 60;
  machine.add_pmu("i915", {{"vcs0-busy", "", 0x2000, 500'000'000},
                           {"vcs1-busy", "", 0x2010, 100'000'000},
                           {"vcs1-sema", "", 0x2012, 30'000'000},
                           {"vecs0-wait", "", 0x3001, 40'000'000},
                           {"rcs0-runnable", "", 0x4, 25 * 1024},
                           {"interrupts", "", 0x100002, 700},
                           {"actual-frequency-gt0", "", 0x100000, 1300},
                           {"actual-frequency-gt1", "", gt1 | 0x100000, 600},
                           {"requested-frequency-gt0", "", 0x100001, 1400},
                           {"rc6-residency-gt1", "", gt1 | 0x100003, 900'000'000}});
  const Batch batch = read_from(machine, "engine.busy", "video");
  CHECK(value_of(batch, "engine.busy", "video") == Approx(30));
  CHECK(value_of(batch, "engine.busy", "video/0") == Approx(50));
  CHECK(value_of(batch, "engine.sema", "video/1") == Approx(3));
  CHECK(value_of(batch, "engine.wait", "video-enhance") == Approx(4));
  CHECK(value_of(batch, "engine.runnable", "render") == Approx(25));
  CHECK(value_of(batch, "gpu.interrupts") == Approx(700));
  CHECK(value_of(batch, "gpu.clock") == Approx(1300));
  CHECK(value_of(batch, "gpu.clock", "gt1") == Approx(600));
  CHECK(value_of(batch, "gpu.clock_requested") == Approx(1400));
  CHECK(value_of(batch, "gpu.rc6", "gt1") == Approx(90));
}

TEST_CASE("xe's PMU gives busy from ticks and clocks from reads") {
  if (lacks_bubblewrap() || lacks_debian_13()) return;
  ScriptedMachine machine("xe", 0x64a0);
  constexpr std::uint64_t gt1 = 1ULL << 60, vcs0 = gt1 | 2 << 20, vcs2 = vcs0 | 2 << 12;
  machine.add_pmu("xe_0000_00_02.0",
                  {{"gt-c6-residency", "event=0x01", 1, 200},
                   {"engine-active-ticks", "event=0x02", 2, 4'800'000},
                   {"engine-total-ticks", "event=0x03", 3, 19'200'000},
                   {"gt-actual-frequency", "event=0x04", 4, 0, 1850},
                   {"", "", gt1 | 4, 0, 400},
                   {"", "", vcs0 | 2, 1000},
                   {"", "", vcs0 | 3, 10'000},
                   {"", "", vcs2 | 2, 7000},
                   {"", "", vcs2 | 3, 10'000}},
                  {{"event", "config:0-11"},
                   {"engine_instance", "config:12-19"},
                   {"engine_class", "config:20-27"},
                   {"gt", "config:60-63"}});
  const Batch batch = read_from(machine, "gpu.clock");
  CHECK(value_of(batch, "engine.busy", "render") == Approx(25));
  CHECK(value_of(batch, "engine.busy", "video") == Approx(40));
  CHECK(value_of(batch, "engine.busy", "video/1") == Approx(70));
  CHECK(value_of(batch, "gpu.clock") == Approx(1850));
  CHECK(value_of(batch, "gpu.clock", "gt1") == Approx(400));
  CHECK(value_of(batch, "gpu.rc6") == Approx(20));
}

TEST_CASE("power, and memory bandwidth under its old and its new names") {
  if (lacks_bubblewrap()) return;
  const std::string joules = "2.3283064365386962890625e-10", mebibytes = "6.103515625e-5";
  const std::map<std::string, std::string> formats{{"event", "config:0-7"}, {"umask", "config:8-15"}};
  for (const bool is_new : {false, true}) {
    ScriptedMachine machine;
    machine.add_pmu("power",
                    {{"energy-pkg", "event=0x02", 2, 25ULL << 32, 0, joules},
                     {"energy-gpu", "event=0x04", 4, 25ULL << 30, 0, joules}},
                    formats);
    for (const char* name : {"uncore_imc_free_running_0", "uncore_imc_free_running_1"}) {
      if (!is_new) break;
      machine.add_pmu(name,
                      {{"data_read", "event=0xff,umask=0x20", 0x20ff, 5000, 0, mebibytes},
                       {"data_write", "event=0xff,umask=0x30", 0x30ff, 1000, 0, mebibytes}},
                      formats);
    }
    machine.add_pmu(is_new ? "uncore_imc_0" : "uncore_imc",
                    {{"data_reads", "event=0x01", 1, 10'000, 0, mebibytes},
                     {"data_writes", "event=0x02", 2, 2000, 0, mebibytes}},
                    formats);
    const Batch batch = read_from(machine, "cpu.power");
    CHECK(value_of(batch, "cpu.power") == Approx(25));
    CHECK(value_of(batch, "gpu.power") == Approx(6.25));
    CHECK(value_of(batch, "gpu.energy") > 0);
    CHECK(value_of(batch, "ram.reads") == Approx(64 * 10'000));
    CHECK(value_of(batch, "ram.writes") == Approx(64 * 2000));
  }
}

TEST_CASE("live tracepoints that cannot tell states apart give their sum") {
  if (lacks_bubblewrap()) return;
  ScriptedMachine amd("amdgpu", 0x73bf), intel;
  amd.play(TraceScript::standard(Kernel::amdgpu));
  Batch batch = read_from(amd, "engine.waiting", "render");
  CHECK(value_of(batch, "engine.waiting", "render") == Approx(0.7));
  CHECK(find_reading(batch, "engine.queued", "render") == nullptr);
  intel.play(TraceScript::standard(Kernel::i915_without_low_level));
  batch = read_from(intel, "engine.in_flight", "render");
  CHECK(value_of(batch, "engine.in_flight", "render") == Approx(1.5));
  CHECK(find_reading(batch, "engine.busy", "render") == nullptr);
}

TEST_CASE("depths recover from lost events, and counters are open only while they are read") {
  if (lacks_bubblewrap() || lacks_i915_library()) return;
  ScriptedMachine machine;
  machine.play(TraceScript::standard(Kernel::i915));
  const auto service = machine.start_service();
  const auto is_idle = [&] { return machine.trace_instances() == 0 && !machine.oa_unit_is_open(); };
  CHECK(is_idle());
  feed::Request request = everything;
  request.interest.oa_set = "RenderBasic";
  {
    feed::Connection first(machine.socket()), second_reader(machine.socket());
    ask_until(first, request, "engine.running", "render");
    CHECK(value_of(ask_until(second_reader, request, "oa.GpuBusy", "RenderBasic"), "oa.GpuBusy",
                   "RenderBasic") == Approx(75).epsilon(1e-4));
    CHECK(machine.trace_instances() == 1);

    machine.request("lose_events");
    CHECK(eventually([&] { return !fs::exists(machine.root() / "sys/fake/lose_events"); }));
    sleep_for(500 * millisecond);
    CHECK(value_of(ask_until(first, request, "engine.running", "render"), "engine.running", "render") ==
          Approx(0.8).epsilon(0.05));
    CHECK(value_of(ask_until(first, request, "engine.running", "render", 8), "engine.running", "render") ==
          Approx(0.8));
  }
  CHECK(eventually(is_idle));

  feed::Connection last(machine.socket());
  ask_until(last, request, "engine.running", "render");
  kill(-service->pid(), SIGTERM);
  CHECK(eventually(is_idle));
}

TEST_CASE("depths that can no longer be measured are withdrawn") {
  if (lacks_bubblewrap()) return;
  ScriptedMachine machine("amdgpu", 0x73bf);
  machine.play(TraceScript::standard(Kernel::old_scheduler));
  const fs::path other = machine.root() / "sys/class/drm/card1/device";
  write_file(other / "uevent", "DRIVER=amdgpu\nPCI_SLOT_NAME=0000:03:00.0\n");
  write_file(other / "power/runtime_status", "suspended\n");
  const auto service = machine.start_service();
  feed::Connection connection(machine.socket());
  feed::Request request = everything;
  request.interval = 60 * second;
  ask_until(connection, request, "engine.running", "render");

  write_file(other / "power/runtime_status", "active\n");
  Batch batch;
  connection.exchange(request, batch, 30 * second);
  for (const char* name : {"engine.busy", "engine.running"})
    CHECK(contains(reason_of(batch, name, "render"), "do not say which GPU"));
}

TEST_CASE("top removes its trace instance when its reader goes away") {
  if (lacks_bubblewrap()) return;
  ScriptedMachine machine;
  machine.play(TraceScript::standard(Kernel::i915));
  const Outcome outcome = run(machine.wrap(
      {"sh", "-c", R"(env --default-signal "$0" top -J -s 100 | grep -m 1 runnable)", ringside_program()}));
  CHECK(contains(outcome.out, "runnable"));
  CHECK(outcome.err.empty());
  CHECK(machine.trace_instances() == 0);
}

TEST_CASE("what cannot be measured says why") {
  if (lacks_bubblewrap()) return;
  ScriptedMachine machine("amdgpu", 0x73bf);
  const auto service = machine.start_service();
  const auto reasons = [&] {
    Batch batch;
    feed::Connection(machine.socket())
        .exchange({{.device = fake_gpu_id, .engines = true, .oa_set = "X"}}, batch, 30 * second);
    return reason_of(batch, "engine.queued") + "; " + reason_of(batch, "oa.counters", "X");
  };
  CHECK(reasons() == "the amdgpu driver has no tracepoints for its jobs; only Intel GPUs have OA counters");
  machine.play(TraceScript::standard(Kernel::old_scheduler));
  write_file(machine.root() / "sys/class/drm/card1/device/uevent",
             "DRIVER=amdgpu\nPCI_SLOT_NAME=0000:03:00.0\n");
  CHECK(contains(reasons(), "do not say which GPU"));
  write_file(machine.root() / "sys/class/drm/card0/device/power/runtime_status", "suspended\n");
  CHECK(reasons() == "the GPU is suspended; the GPU is suspended");
  CHECK(machine.trace_instances() == 0);
}

}  // namespace
}  // namespace ringside::test
