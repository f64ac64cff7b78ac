// The real service's CPU time on a fake machine, the fake kernel's share included, and the time to read
// files.
#include <sys/resource.h>

#include <cstdio>

#include "sampler/base/text.hpp"
#include "sampler/feed/connection.hpp"
#include "tests/fake_gpu/machine.hpp"
#include "tools/counters/oa/recording.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

void print(std::string_view what, const std::string& figure) {
  std::puts(text("{:<72}{:>18}", what, figure).c_str());
}

TraceScript script_of(Kernel kernel, std::size_t events_a_second) {
  TraceScript script(kernel);
  for (int job = 0; script.records().size() * 100 < events_a_second; ++job) {
    const int begin = job * 37 % 8000;
    script.add({11 + 2ULL * job, job % 4 == 0, begin, begin + 200, begin + 700, begin + 1500});
  }
  return script;
}

clockid_t clock_of_listener(const std::string& path) {
  const feed::Address address(path);
  const Descriptor probe(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  ucred peer{};
  socklen_t size = sizeof peer;
  clockid_t clock = 0;
  if (connect(probe.get(), address.get(), address.size) != 0 ||
      getsockopt(probe.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      clock_getcpuclockid(peer.pid, &clock) != 0) {
    throw std::runtime_error("the service did not start");
  }
  return clock;
}

// The client asks as a recording game at 144 fps does.
void measure_service(std::string_view what, const std::string& driver, const TraceScript& script) {
  ScriptedMachine machine(driver);
  machine.add_pmu("i915", {{"rcs0-busy", "", 0, 600'000'000}, {"interrupts", "", 0x100002, 700}});
  machine.play(script);
  write_file(machine.root() / "sys/fake/double_rate", "1");  // the service asks for 732 Hz
  const auto service = machine.start_service();
  const clockid_t clock = clock_of_listener(machine.socket());
  feed::Connection connection(machine.socket());
  feed::Request request{{.device = fake_gpu_id, .engines = true, .sensors = true}};
  if (driver == "i915") request.interest.oa_set = "RenderBasic";

  Nanos began = 0, spent = 0;
  Batch batch;
  for (int round = 0; round < 12; ++round) {
    if (round == 2) began = now(), spent = read_clock(clock);
    sleep_for(500 * millisecond);
    request.frames.clear();
    for (Nanos end = now() - 500 * millisecond; end < now(); end += 7 * millisecond) {
      request.frames.push_back({end, end - 6 * millisecond, end});
    }
    connection.exchange(request, batch = {});
  }
  for (const Reading& reading : batch.readings) {
    if (!reading.value) throw std::runtime_error(text("{}: {}", reading.series->name, reading.reason));
  }
  print(what,
        text("{:.2f}% of a core", 100 * to_seconds(read_clock(clock) - spent) / to_seconds(now() - began)));
}

void write_recording(const std::string& path, std::uint32_t reports) {
  using namespace counters;
  const OaFacts facts = assumed_facts(0x1912);
  std::vector<std::uint8_t> bytes = recording_header(facts, OaCatalogue(facts).set("RenderBasic"));
  for (std::uint32_t i = 0; i < reports; ++i) {
    const std::uint32_t report[64] = {1 << 19, 12'000 * i, 1, 1'000'000 * i, 500'000 * i};
    append_record(bytes, RecordHeader::report, bytes_of(report));
  }
  write_file(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void measure_command(std::string_view what, const Words& command) {
  const auto children = [] {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return 1e3 * static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-3 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
  };
  const double before = children();
  const Outcome outcome = run(command);
  print(what, outcome.exit_code == 0 ? text("{:.0f} ms of CPU", children() - before) : outcome.err);
}

}  // namespace

int main() try {
  measure_service("service: OA at 1.5 kHz, 20,000 i915 events a second, PMU, frame ranges", "i915",
                  script_of(Kernel::i915, 20'000));
  measure_service("service: 20,000 gpu_scheduler events a second", "amdgpu",
                  script_of(Kernel::scheduler, 20'000));
  measure_service("service: the same before Linux 6.17", "amdgpu", script_of(Kernel::old_scheduler, 20'000));

  const TempFolder folder;
  for (const int seconds : {1, 60}) {
    write_file(folder / "trace.dat", script_of(Kernel::scheduler, 20'000).trace_dat(100 * seconds));
    measure_command(text("report: a trace of {} events", 20'000 * seconds),
                    {ringside_program(), "report", folder / "trace.dat"});
  }
  for (const std::uint32_t reports : {1000, 600'000}) {
    write_recording(folder / "oa.record", reports);
    measure_command(text("report: an OA recording of {} reports", reports),
                    {ringside_program(), "report", folder / "oa.record"});
  }
  measure_command("metrics list: DG2's 1,043 sets",
                  {ringside_program(), "metrics", "list", "--device", "56a0"});
  measure_command("run: starting a program and its relay", {ringside_program(), "run", "--", "true"});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_service: %s\n", error.what());
  return 1;
}
