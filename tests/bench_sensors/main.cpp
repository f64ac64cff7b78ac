// What it costs to keep clients and sensors up to date, in CPU time of all threads.
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>

#include "capture/writer.hpp"
#include "sampler/base/text.hpp"
#include "sampler/sensors/fdinfo_text.hpp"
#include "sampler/sensors/processes.hpp"
#include "tests/fake_machine/machine.hpp"
#include "tests/support/process.hpp"
#include "tools/top/layout.hpp"
#include "tools/top/records.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

constexpr int processes = 2000, clients = 50, descriptors = 16;
constexpr Nanos period = 500 * millisecond;

struct SteppedHost : Host {
  using Host::Host;
  Nanos now() const override { return time; }
  bool has_live_nodes() const override { return watched; }

  std::atomic<Nanos> time{0};
  bool watched = false;
};

// The mean, since the cost of finding clients comes in bursts.
double microseconds(int repeats, const std::function<void()>& work) {
  const Nanos before = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  for (int i = 0; i < repeats; ++i) work();
  return static_cast<double>(read_clock(CLOCK_PROCESS_CPUTIME_ID) - before) / microsecond / repeats;
}

void print(std::string_view what, double cost, const std::string& remark = {}) {
  std::puts(text("{:<58}{:>9.0f} µs  {}", what, cost, remark).c_str());
}

std::string share_of(double cost, double scan) { return text("1/{:.0f} of a full scan", scan / cost); }

void full_scan(const Host& host) {
  for (const std::string& name : host.list("/proc")) {
    const auto pid = static_cast<std::int32_t>(leading_number(name).value_or(0));
    for (const DrmFile& file : pid > 0 ? drm_files_of(host, pid) : std::vector<DrmFile>{}) {
      parse_fdinfo(host.read(text("/proc/{}/fdinfo/{}", pid, file.descriptor)).content);
    }
  }
}

// Each has the text of a current amdgpu's three regions.
void add_clients(const FakeMachine& machine, int count) {
  for (int id = 1; id <= count; ++id) {
    std::string fdinfo = text(
        "pos:\t0\nflags:\t02100002\ndrm-driver:\tamdgpu\ndrm-client-id:\t{}\ndrm-pdev:\t0000:03:00.0\n", id);
    for (const char* region : {"cpu", "gtt", "vram"}) {
      for (const char* kind : {"total", "shared", "resident", "purgeable", "memory"})
        fdinfo += text("drm-{}-{}:\t20480 KiB\n", kind, region);
    }
    machine.set_client(id, descriptors, "client",
                       fdinfo + "drm-engine-gfx:\t123456789 ns\ndrm-engine-dma:\t1234 ns\n");
  }
}

void add_processes(const FakeMachine& machine, int count) {
  for (int pid = 1; pid <= count; ++pid) {
    const std::string folder = text("{}/proc/{}/fd/", machine.root(), pid);
    fs::create_directories(folder);
    for (int descriptor = 0; descriptor < descriptors; ++descriptor)
      fs::create_symlink("socket:[1]", folder + std::to_string(descriptor));
  }
}

// Of the fdinfo source alone, over two minutes of its clock.
double steady_refresh(const FakeMachine& machine, bool watched) {
  SteppedHost host(machine.root());
  host.watched = watched;
  const std::vector<Gpu> gpus = find_gpus(host);
  const Audience audience;
  SourceSetup setup{host, audience, gpus, gpus.data()};
  for (const SourceKind& kind : catalogue()) {
    if (kind.name == "fdinfo") kind.open(setup);
  }
  const auto refresh = [&] {
    Batch batch;
    setup.sensors.at(0).sample(host.time += period, batch);
    if (batch.client_lists.at(0).clients.size() != clients) std::abort();
  };
  refresh();
  return microseconds(240, refresh);
}

void measure_tools(const FakeMachine& machine) {
  tools::Monitor monitor(std::make_shared<Host>(machine.root()), {});
  const auto json = tools::json_format({});
  const TempFolder folder;
  CaptureWriter capture(folder / "job.jsonl.zst", {}, now());
  // The pause keeps any sensor from being backed off, which would flatter the figure.
  const auto refresh = [&]() -> const Batch& {
    sleep_for(200 * millisecond);
    return monitor.refresh(10 * second);
  };
  refresh();
  print("top: a refresh and its screen, without the terminal", microseconds(10, [&] {
          refresh();
          tools::lay_out(monitor.gpus().at(0), {});
        }));
  print("top -J: a refresh and its record", microseconds(10, [&] {
          refresh();
          json->record(monitor.gpus().at(0));
        }));
  print("stats: a refresh, written and flushed", microseconds(10, [&] {
          capture.add(refresh());
          capture.flush();
        }));
}

void measure_crowd() {
  const FakeMachine machine;
  machine.add_amd_gpu();
  add_processes(machine, processes);
  add_clients(machine, clients);
  sleep_for(100 * millisecond);
  std::puts(
      text("A tree of {} processes with {} descriptors each, and {} clients", processes, descriptors, clients)
          .c_str());
  const Host host(machine.root());
  const double scan = microseconds(5, [&] { full_scan(host); });
  print("full scan", scan);
  const double unwatched = steady_refresh(machine, false);
  print("steady refresh, where /dev/dri cannot be watched", unwatched, share_of(unwatched, scan));
  machine.write("/dev/dri/renderD128", "");
  const double watched = steady_refresh(machine, true);
  print("steady refresh", watched, share_of(watched, scan));
  measure_tools(machine);
}

void measure_real_proc() {
  std::vector<pid_t> children;
  while (children.size() < processes) {
    const pid_t child = fork();
    if (child < 0) break;
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      while (dup(STDERR_FILENO) < descriptors - 1) continue;
      pause();
      _exit(0);
    }
    children.push_back(child);
  }
  sleep_for(second);
  std::puts(text("This machine's /proc, with {} more processes asleep", children.size()).c_str());
  // Without /dev/dri to watch, the finder searches every second.
  SteppedHost host;
  const double scan = microseconds(3, [&] { full_scan(host); });
  print("full scan", scan);
  DrmFileFinder finder;
  finder.find(host);
  const double search = microseconds(10, [&] {
    host.time += second;
    finder.find(host);
  });
  print("one search for new clients", search, share_of(search, scan));
  for (const pid_t child : children) kill(child, SIGKILL);
  for (const pid_t child : children) waitpid(child, nullptr, 0);
}

void measure_game() {
  const FakeMachine machine;
  machine.add_amd_gpu();
  add_clients(machine, 8);
  setenv("RINGSIDE_ROOT", machine.root().c_str(), 1);
  std::puts("\nIn a game, on an AMD tree with 8 clients");
  GameSensors sensors({.pci_address = "0000:03:00.0"}, {});
  sensors.set_demand(SensorDemand::summary);
  sleep_for(period / 2);
  const double cost = microseconds(10, [&] {
    sleep_for(period);
    Batch batch;
    sensors.collect(batch);
  });
  print("a round of the default HUD's sensors", cost,
        text("{:.3f}% of a core", 100 * cost * microsecond / period));
}

}  // namespace

int main() {
  measure_real_proc();
  std::puts("");
  measure_crowd();
  measure_game();
}
