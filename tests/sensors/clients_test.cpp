#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "sampler/base/text.hpp"
#include "sampler/client_table.hpp"
#include "sampler/sensors/processes.hpp"
#include "tests/sensors/rig.hpp"

using namespace ringside;
using namespace ringside::test;
using namespace ringside::metrics;

namespace {

constexpr Nanos ms = millisecond;

struct Intel {
  Intel() { machine.add_gpu(0, "i915", "0000:00:02.0", "8086:9A49"); }

  FakeMachine machine;
  ScriptedHost host{machine.root()};
};

class CountingHost : public ScriptedHost {
 public:
  using ScriptedHost::ScriptedHost;

  std::vector<std::string> list(const std::string& folder) const override {
    listings += folder.starts_with("/proc");
    return Host::list(folder);
  }

  bool has_live_nodes() const override { return true; }

  mutable int listings = 0;
};

}  // namespace

TEST_CASE_FIXTURE(Intel, "engine time becomes a share of the class, and clients add up to the GPU's load") {
  machine.set_client(10, 3, "game", i915_fdinfo(1, 5000 * ms, 0));
  machine.set_client(20, 7, "browser", i915_fdinfo(2, 0, 100 * ms));
  Sources sources(host);
  CHECK(std::isnan(sources.busy(1, "render")));
  CHECK(sources.reason(engine_busy, "render") == "needs a second reading");

  machine.set_client(10, 3, "game", i915_fdinfo(1, 6200 * ms, 0));
  machine.set_client(20, 7, "browser", i915_fdinfo(2, 200 * ms, 3100 * ms));
  sources.sample(2 * second);
  CHECK(sources.busy(1, "render") == about(60));
  CHECK(sources.busy(2, "video") == about(75));
  CHECK(sources.value(engine_busy, "render") == about(70));
  CHECK(sources.value(gpu_busy) == about(75));
  CHECK(sources.clients.scope == Scope::gpu);
}

TEST_CASE_FIXTURE(Intel, "clients come and go without a spike") {
  machine.set_client(10, 3, "game", i915_fdinfo(1, 0));
  Sources sources(host);
  machine.set_client(10, 3, "game", i915_fdinfo(1, 100 * ms));
  machine.set_client(30, 3, "late", i915_fdinfo(2, 9000 * ms));
  sources.sample();
  CHECK(sources.clients.clients.size() == 2);
  CHECK(sources.value(engine_busy, "render") == about(10));

  machine.remove("/proc/10");
  machine.set_client(30, 3, "late", i915_fdinfo(2, 9125 * ms));
  sources.sample(500 * ms);
  CHECK(sources.clients.clients.size() == 1);
  CHECK(sources.value(engine_busy, "render") == about(25));

  machine.remove("/proc/30");
  sources.sample();
  CHECK(sources.clients.clients.empty());
  CHECK(sources.value(engine_busy, "render") == 0);
}

TEST_CASE_FIXTURE(Intel, "a reused PID is a new process with a new client") {
  machine.set_client(10, 3, "old", i915_fdinfo(1, 0));
  Sources sources(host);
  machine.remove("/proc/10");
  machine.set_client(10, 3, "new", i915_fdinfo(2, 800 * ms));
  sources.sample(100 * ms);
  REQUIRE(sources.clients.clients.size() == 1);
  CHECK(sources.clients.clients[0].name == "new");
  CHECK(std::isnan(sources.busy(2, "render")));
}

TEST_CASE_FIXTURE(Intel, "a shared descriptor counts once, for the game if that holds it") {
  const auto set = [&](Nanos time) {
    for (const auto& [pid, descriptor] : {std::pair(5, 9), {10, 3}, {10, 4}, {99, 3}}) {
      machine.set_client(pid, descriptor, text("p{}", pid), i915_fdinfo(1, time));
    }
  };
  set(0);
  machine.write("/proc/10/status", "Name:\tp10\nPPid:\t8\n");
  Sources plain(host), for_game(host, {.game_pid = 8});
  set(400 * ms);
  for_game.sample();
  REQUIRE(for_game.clients.clients.size() == 1);
  CHECK(for_game.clients.clients[0].pid == 10);
  CHECK(for_game.clients.clients[0].is_game);
  CHECK(for_game.value(engine_busy, "render") == about(40));
  CHECK(plain.clients.clients.at(0).pid == 99);

  set(500 * ms);
  machine.remove("/proc/10");
  for_game.sample(500 * ms);
  CHECK(for_game.busy(1, "render") == about(20));
}

TEST_CASE_FIXTURE(Intel, "a counter that steps back is held, and one that was reset recovers") {
  machine.set_client(10, 3, "game", i915_fdinfo(1, 10'000 * ms));
  Sources sources(host);
  const auto busy_at = [&](Nanos total) {
    machine.set_client(10, 3, "game", i915_fdinfo(1, total * ms));
    sources.sample();
    return sources.busy(1, "render");
  };
  CHECK(busy_at(9900) == 0);
  CHECK(busy_at(9950) == 0);
  CHECK(busy_at(10'300) == about(30));
  CHECK(busy_at(100) == 0);
  CHECK(busy_at(200) == 0);
  CHECK(std::isnan(busy_at(300)));
  CHECK(busy_at(800) == about(50));
}

TEST_CASE("xe counts cycles, which may vanish for a reading") {
  FakeMachine machine;
  ScriptedHost host(machine.root());
  machine.add_gpu(0, "xe", "0000:03:00.0");
  const auto set = [&](const std::string& cycles) {
    machine.set_client(10, 3, "game",
                       "drm-driver:\txe\ndrm-client-id:\t4\ndrm-pdev:\t0000:03:00.0\n" + cycles);
  };
  const auto compute = [](int busy, int total) {
    return text("drm-cycles-ccs:\t{}\ndrm-total-cycles-ccs:\t{}\ndrm-engine-capacity-ccs:\t4\n", busy, total);
  };
  set(compute(1000, 50'000));
  Sources sources(host, {.in_game = true, .game_pid = 10});
  set(compute(4000, 51'000));
  sources.sample();
  CHECK(sources.busy(4, "compute") == about(75));
  CHECK(sources.clients.clients.at(0).engines.at(0).total_runtime == 4 * second);
  set("");
  sources.sample();
  CHECK(sources.reason(engine_busy, "compute") == "the driver gives no engine times");
  set(compute(9000, 53'000));
  sources.sample();
  CHECK(std::isnan(sources.busy(4, "compute")));

  const auto is_clients = [](const auto& entry) { return entry.second.name == "clients"; };
  CHECK(std::find_if(sources.sensors.begin(), sources.sensors.end(), is_clients)->second.shortest_period ==
        second);
}

TEST_CASE("amdgpu's clients are never summed, and an engine that appears began at 0") {
  FakeMachine machine;
  ScriptedHost host(machine.root());
  machine.remove(machine.add_amd_gpu() + "/gpu_busy_percent");
  const std::string head = "drm-driver:\tamdgpu\ndrm-client-id:\t4\ndrm-pdev:\t0000:03:00.0\n";
  machine.set_client(10, 3, "game", head + "drm-engine-gfx:\t1000 ns\n");
  Sources sources(host);
  machine.set_client(10, 3, "game",
                     head + "drm-engine-gfx:\t1200001000 ns\ndrm-engine-warp_9:\t50000000 ns\n");
  sources.sample();
  CHECK(sources.busy(4, "render") == about(120));
  CHECK(sources.busy(4, "warp_9") == about(5));
  CHECK(!sources.has(engine_busy, "render"));
  CHECK(!sources.has(gpu_busy));
}

TEST_CASE("a GPU that is not on PCI gets its clients by node") {
  FakeMachine machine;
  ScriptedHost host(machine.root());
  machine.write(machine.add_gpu(0, "panfrost", "ff9a0000.gpu", "") + "/devfreq/ff9a0000.gpu/cur_freq",
                "600000000\n");
  machine.add_gpu(1, "panfrost", "ffbb0000.gpu", "");
  const auto set = [&](int cycles) {
    const std::string counts = text("drm-cycles-fragment:\t{}\ndrm-maxfreq-fragment:\t2 KHz\n", cycles);
    machine.set_client(10, 3, "here", "drm-driver:\tpanfrost\ndrm-client-id:\t1\n" + counts, 0);
    machine.set_client(11, 3, "there", "drm-driver:\tpanfrost\ndrm-client-id:\t2\n" + counts, 1);
  };
  set(0);
  Sources sources(host);
  set(500);
  sources.sample();
  CHECK(sources.clients.clients.size() == 1);
  CHECK(sources.value(engine_busy, "fragment") == about(25));
  CHECK(sources.value(gpu_clock) == about(600));
}

TEST_CASE_FIXTURE(Intel, "in a container the load is marked as the game's alone") {
  machine.set_client(10, 3, "wine", i915_fdinfo(1, 0));
  fs::create_directories(machine.root() + "/proc/self/ns");
  fs::create_symlink("user:[4026533000]", machine.root() + "/proc/self/ns/user");
  Sources sources(host, {.in_game = true, .game_pid = 77});
  CHECK(sources.clients.scope == Scope::game);
  CHECK(sources.clients.clients.at(0).is_game);
  CHECK(sources.readings.at({"engine.busy", "render"}).series->scope == Scope::game);
}

TEST_CASE_FIXTURE(Intel, "an engine without a client in sight is unknown, not idle") {
  machine.write("/sys/class/drm/card0/engine/vecs0/class", "3\n");
  Sources sources(host);
  sources.sample();
  CHECK(sources.reason(engine_busy, "video-enhance") ==
        "no process that this user may look into has the GPU open");
}

TEST_CASE(
    "an old process that opens the GPU is found within a second, with or without a watch on the nodes") {
  for (const bool watched : {false, true}) {
    CAPTURE(watched);
    FakeMachine machine;
    CountingHost host(machine.root());
    if (watched) machine.write("/dev/dri/renderD128", "");
    for (int pid = 1; pid <= 20; ++pid) {
      machine.add_descriptor(pid, 0, "/dev/null");
      fs::last_write_time(text("{}/proc/{}/fd", machine.root(), pid),
                          fs::file_time_type::clock::now() - std::chrono::hours(1));
    }
    DrmFileFinder finder;
    CHECK(finder.find(host)->empty());
    host.listings = 0;
    host.time += second;
    finder.find(host);
    CHECK(host.listings == 1);

    if (watched) read_file(machine.root() + "/dev/dri/renderD128");
    machine.add_descriptor(7, 5, "/dev/dri/renderD128");
    host.listings = 0;
    host.time += second;
    CHECK(finder.find(host)->size() == 1);
    CHECK(host.listings == 2);
  }
}

TEST_CASE("a client that sets off no watch is found within a second too") {
  FakeMachine machine;
  CountingHost host(machine.root());
  machine.write("/dev/dri/renderD128", "");
  for (const int pid : {7, 8}) machine.add_descriptor(pid, 0, "/dev/null");
  machine.write("/proc/7/root/dev/dri/renderD128", "");
  fs::create_directory_symlink(machine.root(), machine.root() + "/proc/8/root");
  DrmFileFinder finder;
  const auto found_a_second_later = [&] {
    host.time += second;
    return finder.find(host)->size();
  };
  for (int i = 0; i < 10; ++i) CHECK(found_a_second_later() == 0);

  // An old process in a container, and a new one that is about to enter one.
  machine.add_descriptor(7, 5, "/dev/dri/renderD128");
  machine.add_descriptor(9, 0, "/dev/null");
  CHECK(found_a_second_later() == 1);
  machine.write("/proc/9/root/dev/dri/renderD128", "");
  machine.add_descriptor(9, 1, "/dev/null");
  for (int i = 0; i < 10; ++i) CHECK(found_a_second_later() == 1);
  machine.add_descriptor(9, 5, "/dev/dri/renderD128");
  CHECK(found_a_second_later() == 2);

  // One that shares our nodes is left alone, however busy it is.
  machine.remove("/proc/7");
  machine.remove("/proc/9");
  machine.add_descriptor(8, 1, "/dev/null");
  host.listings = 0;
  CHECK(found_a_second_later() == 0);
  CHECK(host.listings == 1);
}

TEST_CASE("a driver whose engine times are switched off says how to switch them on") {
  FakeMachine machine;
  ScriptedHost host(machine.root());
  machine.add_gpu(0, "panfrost", "ff9a0000.gpu", "");
  machine.set_client(10, 3, "game",
                     "drm-driver:\tpanfrost\ndrm-client-id:\t1\ndrm-maxfreq-fragment:\t2 KHz\n");
  Sources sources(host);
  sources.sample();
  CHECK(sources.reason(engine_busy, "fragment").find("profiling") != std::string::npos);
}

TEST_CASE_FIXTURE(Intel, "a power limit that is switched off is not 0 W") {
  machine.write("/sys/class/drm/card0/device/hwmon/hwmon0/power1_max", "0\n");
  CHECK(Sources(host).reason(gpu_power_limit) == "no limit is set");
}

TEST_CASE("on this machine, a process's activity changes when it has run and ends with it") {
  const Host host;
  const auto before = host.process_activity(getpid());
  CHECK(process_name(host, getpid()) == "test_sensors");
  CHECK(host.process_activity(getpid()) != before);
  CHECK(is_or_descends_from(host, getpid(), getppid()));
  CHECK(!is_or_descends_from(host, getppid(), getpid()));
  CHECK(!host.process_activity(5'000'000));
}

TEST_CASE("the client table merges, sorts and hides") {
  const auto client = [](std::uint64_t id, int pid, double busy, Nanos total) {
    return Client{.id = id,
                  .pid = pid,
                  .engines = {{"video", 0, 0}, {"render", busy, total}},
                  .memory = {{.region = "vram", .resident = 100}}};
  };
  const ClientList list{
      .clients = {client(4, 30, 20, 1), client(3, 10, 0, 90), client(2, 20, 15, 5), client(1, 20, 15, 5)}};
  ClientView view;
  const auto pids = [&] {
    std::string order;
    for (const Client& row : make_client_table(list, view).rows)
      order += text("{} ", view.by_process ? row.pid : row.id);
    return order;
  };
  const ClientTable merged = make_client_table(list, view);
  CHECK(merged.engines == std::vector<std::string>{"render", "video"});
  CHECK(merged.rows[0].id == 4294967276);
  CHECK(find_engine(merged.rows[0], "render")->busy_percent == 30);
  CHECK(memory_in_use(merged.rows[0]) == 200);
  for (const char* expected : {"20 30 10 ", "10 20 30 ", "10 20 30 "}) {
    CHECK(pids() == expected);
    view.next_order();
  }
  CHECK(view.order == ClientOrder::runtime);
  view.toggle_by_process();
  for (const char* expected : {"4 1 2 3 ", "3 1 2 4 ", "3 1 2 4 ", "1 2 3 4 "}) {
    CHECK(pids() == expected);
    view.next_order();
  }
  view.hide_idle = true;
  CHECK(pids() == "4 1 2 ");
}
