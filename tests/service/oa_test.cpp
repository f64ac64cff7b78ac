// The fake GPU runs at 1 GHz and is 75% busy.
#include <doctest/doctest.h>

#include <csignal>

#include "sampler/base/text.hpp"
#include "tests/fake_gpu/machine.hpp"
#include "tests/fake_gpu/queries.hpp"

namespace ringside::test {
namespace {

doctest::Approx about(double value) { return doctest::Approx(value).epsilon(1e-3); }

bool lacks_i915() { return lacks_bubblewrap() || lacks_i915_library(); }

Words sample(const ScriptedMachine& machine, Words arguments) {
  arguments.insert(arguments.begin(), {ringside_program(), "metrics", "sample", "--json", "-m",
                                       "GpuBusy,AvgGpuCoreFrequencyMHz,GpuTime"});
  return machine.wrap(arguments);
}

void check_load(const Outcome& outcome) {
  INFO(outcome.err);
  CHECK(query_number(outcome.out, ".metrics.GpuBusy") == about(75));
  CHECK(query_number(outcome.out, ".metrics.AvgGpuCoreFrequencyMHz") == about(1000));
  CHECK(query_number(outcome.out, ".metrics.GpuTime / 1e9 / .duration_s") ==
        doctest::Approx(1).epsilon(0.02));
}

double read_by_igt(const Words& reader) {
  const std::string printed = run(reader).out;
  const std::size_t found = printed.find(": ", printed.find("\n   G"));
  return found == std::string::npos ? -1 : std::stod(printed.substr(found + 2));
}

double read_by_ringside(const std::string& recording) {
  return query_number(run({ringside_program(), "report", recording, "--json"}).out, ".oa.metrics.GpuBusy");
}

TEST_CASE("IGT's recorder and Ringside program the same fake alike, and read each other's recordings") {
  if (lacks_i915()) return;
  const ScriptedMachine machine;
  const std::string theirs = machine.root() / "theirs.record", ours = machine.root() / "ours.record";
  const Outcome sampled = run(sample(machine, {"-n", "1", "--record", ours}));
  check_load(sampled);
  CHECK(query(sampled.out, "[.reason, .context, .overrun]") == R"(["timer",42,false])");
  const std::string our_calls = machine.log();

  fs::remove_all(machine.root() / "sys/fake/log");
  fs::remove_all(machine.root() / "sys/class/drm/card0/metrics" / our_calls.substr(0, 36));
  // bubblewrap would not pass an interrupt on, so a shell inside sends it.
  const std::string script =
      R"(env --default-signal i915-perf-recorder -m RenderBasic -o "$0" -f "$0.fifo" -s 4096 &
      until grep -q format /sys/fake/log; do sleep 0.05; done; sleep 0.3
      i915-perf-control -f "$0.fifo" -d "$0"; i915-perf-control -f "$0.fifo" -q; wait)";
  const Outcome recorded = run(machine.wrap({"sh", "-c", script, theirs}), {}, 60 * second);
  INFO(recorded.out, recorded.err);
  for (const auto line : split(our_calls, '\n')) CHECK(contains(machine.log(), line));
  for (const std::string& recording : {theirs, ours}) {
    CHECK(read_by_igt({"i915-perf-reader", "-c", "GpuBusy", recording}) == about(75));
    CHECK(read_by_ringside(recording) == about(75));
  }
}

TEST_CASE("a recording outlives a run that ends badly, and one that never began replaces nothing") {
  if (lacks_i915()) return;
  const ScriptedMachine machine;
  const std::string recording = machine.root() / "run.record";
  {
    const Process killed(sample(machine, {"-p", "100", "-o", recording}));
    REQUIRE(eventually([&] { return contains(killed.out(), "\n"); }));
  }
  CHECK(read_by_ringside(recording) == about(75));
  CHECK(eventually([&] { return !machine.oa_unit_is_open(); }));
  const std::string before = read_file(recording);
  CHECK(contains(run(sample(machine, {"-o", recording, "--", "/no/such/game"})).err, "cannot run"));
  CHECK((read_file(recording) == before));
}

TEST_CASE("a present GPU is listed with its own facts") {
  if (lacks_i915()) return;
  const Outcome listed =
      run(ScriptedMachine().wrap({ringside_program(), "metrics", "list", "--sets", "--json"}));
  CHECK(query(listed.out, ".device | [.pci_id, .eus, .min_clock_mhz, .max_clock_mhz, .timestamp_mhz]") ==
        R"(["0x1912",24,300,1150,12])");
}

TEST_CASE("DG2's faster timestamps give the right time and clock") {
  if (!lacks_i915()) check_load(run(sample(ScriptedMachine("i915", 0x56a0), {"-n", "1"})));
}

TEST_CASE("the xe stream works against the kernel's header, and IGT reads its recording") {
  if (lacks_bubblewrap() || lacks_debian_13()) return;
  for (const unsigned device : {0x9a49, 0x64a0}) {
    const ScriptedMachine machine("xe", device);
    const std::string recording = machine.root() / "xe.record";
    check_load(run(sample(machine, {"-n", "1", "-o", recording})));
    CHECK(read_by_igt(on_debian_13({debian_13() / "usr/bin/xe-perf-reader", "-c",
                                    device == 0x9a49 ? "GpuBusy" : "GPU_BUSY", recording})) == about(75));
    const Outcome listed = run(machine.wrap({ringside_program(), "metrics", "list", "--sets", "--json"}));
    CHECK(query(listed.out, ".device | [.driver, .revision, .eus, .max_clock_mhz]") == R"(["xe",7,24,1150])");
  }
}

TEST_CASE("every report can be printed, and an overflow is flagged instead of counted") {
  if (lacks_i915()) return;
  for (const std::string driver : {"i915", "xe"}) {
    if (driver == "xe" && lacks_debian_13()) continue;
    const ScriptedMachine machine(driver, 0x9a49);
    const Process sampler(sample(machine, {"--period", "0"}));
    REQUIRE(eventually([&] { return contains(sampler.out(), "\n"); }));
    machine.request("overflow");
    REQUIRE(eventually([&] { return contains(sampler.out(), "\"overrun\":true"); }));
    const std::string lines = sampler.out().substr(0, sampler.out().rfind('\n'));
    const std::string flagged = query(lines, "select(.overrun) | [.metrics.GpuBusy, .why_absent]");
    CHECK(contains(flagged, R"([null,"reports were lost"])"));
    CHECK(query_number(lines, "select(.overrun | not).duration_s") == about(16384 / 12e6));
  }
}

TEST_CASE("a command is sampled as one range, and its exit code is passed on") {
  if (lacks_i915()) return;
  const Outcome outcome = run(sample(ScriptedMachine(), {"--", "sh", "-c", "sleep 0.3; exit 7"}));
  CHECK(outcome.exit_code == 7);
  check_load(outcome);
  CHECK(query_number(outcome.out, ".duration_s") > 0.298);
  CHECK(query_number(outcome.out, ".resolution_ms") == about(1.365333));
}

TEST_CASE("without the rights the command line says so, or goes through the service") {
  if (lacks_i915()) return;
  const ScriptedMachine machine;
  const Environment unprivileged{{"FAKE_UNPRIVILEGED", "1"}};
  CHECK(contains(run(sample(machine, {"-n", "1"}), unprivileged).err, "need root"));
  const auto service = machine.start_service();
  check_load(run(sample(machine, {"-n", "1", "-p", "300"}), unprivileged));
  check_load(run(sample(machine, {"--", "sleep", "0.3"}), unprivileged));
}

TEST_CASE("a unit that is taken says by what") {
  if (lacks_i915()) return;
  const ScriptedMachine machine;
  const auto service = machine.start_service();
  const auto reason_for_set = [&](const char* set) {
    Batch batch;
    feed::Connection(machine.socket()).exchange({{.device = fake_gpu_id, .oa_set = set}}, batch, 30 * second);
    return reason_of(batch, "oa.counters", set);
  };
  {
    const Process other(sample(machine, {}));
    REQUIRE(eventually([&] { return contains(other.out(), "\n"); }));
    CHECK(contains(reason_for_set("RenderBasic"), "close the other profiler"));
  }
  feed::Connection game(machine.socket());
  ask_until(game, {{.device = fake_gpu_id, .oa_set = "RenderBasic"}, 30 * second}, "oa.GpuBusy",
            "RenderBasic");
  CHECK(contains(reason_for_set("ComputeBasic"), "busy with RenderBasic"));
}

TEST_CASE("frames and marks are sampled to the nearest report") {
  if (lacks_i915()) return;
  const ScriptedMachine machine;
  const auto service = machine.start_service();
  feed::Connection game(machine.socket());
  feed::Request request{{.device = fake_gpu_id, .oa_set = "RenderBasic", .oa_metrics = {"GpuCoreClocks"}}};
  const Batch periodic = ask_until(game, request, "oa.GpuCoreClocks", "RenderBasic");
  CHECK(value_of(periodic, "oa.GpuCoreClocks", "RenderBasic") == about(1e9));  // per second

  const Nanos begin = now(), end = begin + 40 * millisecond;
  request.frames = {{1, begin, end}, {2, end, end}, {3, 0, end}};
  request.marks = {{begin, "fight"}, {end + 60 * millisecond, "menu"}};
  sleep_for(120 * millisecond);
  Batch batch;
  game.exchange(request, batch, 30 * second);
  std::erase_if(batch.readings,
                [](const Reading& reading) { return reading.series->name.starts_with("oa."); });
  REQUIRE(batch.readings.size() == 4);
  CHECK(std::abs(value_of(batch, "oa_frame.GpuCoreClocks", "RenderBasic") - 40e6) < 1.37e6);
  CHECK(batch.readings[1].reason == "shorter than the time between OA reports");
  CHECK(batch.readings[2].reason == "the OA unit was not being read then");
  CHECK(std::abs(value_of(batch, "oa_range.GpuCoreClocks", "fight to menu") - 100e6) < 1.37e6);
  CHECK(contains(batch.readings[0].series->description,
                 "GPU-wide, between the nearest reports, which are 1.37 ms"));
}

}  // namespace
}  // namespace ringside::test
