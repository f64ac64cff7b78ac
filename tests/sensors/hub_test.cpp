#include "sampler/sensors/hub.hpp"

#include <sys/inotify.h>

#include <cmath>
#include <set>

#include "sampler/base/text.hpp"
#include "tests/sensors/rig.hpp"
#include "tests/support/process.hpp"

using namespace ringside;
using namespace ringside::test;
using namespace ringside::metrics;

namespace {

std::vector<SourceKind> local_kinds() {
  std::vector<SourceKind> kinds = catalogue();
  std::erase_if(kinds, [](const SourceKind& kind) { return kind.rank == Rank::relayed; });
  return kinds;
}

struct Hub : Latest {
  void start(SensorDemand demand = SensorDemand::everything, std::vector<SourceKind> kinds = local_kinds()) {
    hub.emplace(HubOptions{.host = host, .period = 10 * millisecond, .kinds = std::move(kinds)});
    hub->set_demand(demand);
  }
  bool until(const std::function<bool()>& condition) {
    return eventually([&] {
      host->time += second;
      Batch batch;
      hub->collect(batch);
      add(batch);
      return condition();
    });
  }
  std::uint64_t reads_of(std::string_view name) const {
    std::uint64_t reads = 0;
    for (const SensorStatus& sensor : hub->status()) reads += sensor.name == name ? sensor.reads : 0;
    return reads;
  }
  // Sources close on the hub's own thread, which lets go of the host last.
  void finish() {
    hub.reset();
    CHECK(eventually([&] { return host.use_count() == 1; }));
  }
  ~Hub() { finish(); }

  FakeMachine machine;
  std::string device = machine.add_amd_gpu();
  std::shared_ptr<ScriptedHost> host = std::make_shared<ScriptedHost>(machine.root());
  std::optional<SensorHub> hub;
};

// The kernel's word on which files under some folders were opened.
class Opened {
 public:
  explicit Opened(const std::vector<std::string>& trees) {
    std::vector<fs::path> folders(trees.begin(), trees.end());
    for (const std::string& tree : trees) {
      for (const auto& entry : fs::recursive_directory_iterator(tree)) {
        if (entry.is_directory()) folders.push_back(entry.path());
      }
    }
    for (const fs::path& folder : folders) inotify_add_watch(watch_.get(), folder.c_str(), IN_OPEN);
  }

  std::set<std::string> names() const {
    std::set<std::string> names;
    alignas(inotify_event) std::array<char, 1 << 16> buffer{};
    for (ssize_t size = 0; (size = read(watch_.get(), buffer.data(), buffer.size())) > 0;) {
      for (ssize_t at = 0; at < size;) {
        const auto* event = reinterpret_cast<const inotify_event*>(&buffer[at]);
        names.insert(event->len > 0 ? event->name : ".");
        at += static_cast<ssize_t>(sizeof *event + event->len);
      }
    }
    return names;
  }

 private:
  Descriptor watch_{inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
};

SourceKind kind_with(Sensor sensor) {
  return {.name = "test",
          .open = [one = std::move(sensor)](SourceSetup& setup) { setup.sensors.push_back(one); }};
}

}  // namespace

TEST_CASE_FIXTURE(Hub, "only what is in demand is read") {
  machine.write(device + "/hwmon/hwmon2/fan1_input", "900\n");
  start(SensorDemand::none);
  sleep_for(50 * millisecond);
  CHECK(reads_of("devices") == 0);
  hub->set_demand(SensorDemand::summary);
  CHECK(until([&] { return reads_of("temp1_input") > 2 && value(gpu_power) == 212; }));
  CHECK(reads_of("fan1_input") == 0);
  hub->set_demand(SensorDemand::everything);
  CHECK(until([&] { return value(gpu_fan) == 900; }));
}

TEST_CASE_FIXTURE(Hub, "a blocked sensor holds up neither its neighbours nor the hub's end, and says so") {
  start();
  CHECK(until([&] { return value(gpu_clock) == 2410; }));
  const std::string clock = device + "/hwmon/hwmon2/freq1_input";
  machine.block(clock);
  CHECK(until([&] { return reason(gpu_clock) == "the sensor is not answering"; }));
  machine.write(device + "/hwmon/hwmon2/temp1_input", "80000\n");
  CHECK(until([&] { return value(gpu_temperature) == 80; }));
  hub.reset();
  CHECK(machine.unblock(clock));
}

TEST_CASE_FIXTURE(Hub, "a slow sensor rests twenty times as long as it takes") {
  const auto starts = std::make_shared<std::vector<Nanos>>();
  start(SensorDemand::everything, {kind_with({.name = "slow", .sample = [starts](Nanos time, Batch&) {
                                                starts->push_back(time);
                                                sleep_for(10 * millisecond);
                                              }})});
  REQUIRE(until([&] { return reads_of("slow") >= 4; }));
  finish();
  CHECK(starts->at(3) - starts->at(1) > 300 * millisecond);
}

TEST_CASE_FIXTURE(Hub, "a refresh waits for a source that is slow to open") {
  const SourceKind kind{.name = "test", .open = [](SourceSetup& setup) {
                          sleep_for(100 * millisecond);
                          setup.add_absent(gpu_fan, "opened");
                        }};
  hub.emplace(HubOptions{.host = host, .period = 0, .kinds = {kind}});
  hub->set_demand(SensorDemand::summary);
  Batch batch;
  while (hub->gpus().empty()) hub->refresh(batch, 50 * millisecond);
  add(batch);
  CHECK(reason(gpu_fan) == "opened");
}

TEST_CASE_FIXTURE(Hub, "a source that throws stops alone, and its message becomes the reason") {
  std::vector<SourceKind> kinds = local_kinds();
  kinds.push_back(
      kind_with({.name = "frail", .sample = [calls = 0](Nanos time, Batch& out) mutable {
                   if (++calls > 1) throw std::runtime_error("it broke");
                   out.readings.push_back({make_series(gpu_interrupts, Scope::gpu, "test"), time, 1});
                 }}));
  start(SensorDemand::everything, kinds);
  CHECK(until([&] { return reason(gpu_interrupts) == "it broke" && reads_of("temp1_input") > 5; }));
  CHECK(reads_of("frail") == 2);
}

TEST_CASE_FIXTURE(Hub, "of a suspended GPU nothing is opened but its power state") {
  machine.set_client(10, 3, "game", "drm-driver:\tamdgpu\ndrm-client-id:\t4\ndrm-pdev:\t0000:03:00.0\n");
  machine.write(device + "/power/runtime_status", "suspended\n");
  machine.add_gpu(1, "i915", "0000:00:02.0");
  const Opened opened({machine.root() + device, machine.root() + "/proc/10/fdinfo"});
  start();
  CHECK(until([&] { return reads_of("clients") > 3; }));
  CHECK(opened.names() == std::set<std::string>{"runtime_status"});
  CHECK(hub->gpus().at(1).driver == "amdgpu");

  machine.write(device + "/power/runtime_status", "active\n");
  CHECK(until([&] {
    return value(gpu_clock) == 2410 && clients.clients.size() == 1 && hub->gpus().at(1).vendor_id == 0x1002;
  }));

  machine.write(device + "/power/runtime_status", "suspended\n");
  CHECK(until([&] { return reason(gpu_clock) == "the GPU is suspended" && clients.clients.empty(); }));
  const std::uint64_t rounds = reads_of("devices");
  CHECK(until([&] { return reads_of("devices") > rounds + 2; }));
  opened.names();
  CHECK(until([&] { return reads_of("devices") > rounds + 6; }));
  CHECK(opened.names() == std::set<std::string>{"runtime_status"});
}

TEST_CASE_FIXTURE(Hub, "a GPU can be unplugged and plugged in again") {
  start();
  CHECK(until([&] { return value(gpu_clock) == 2410; }));
  machine.remove_gpu(0);
  CHECK(until([&] { return hub->gpus().empty() && reason(gpu_clock) == "the GPU has gone"; }));
  machine.add_amd_gpu(2);
  CHECK(until([&] { return value(gpu_clock) == 2410; }));
}

TEST_CASE(
    "a value beats none, the whole GPU beats one game, then rank decides, until the winner falls silent") {
  Arbiter arbiter;
  Nanos time = 0;
  const auto offer = [&](std::uint64_t sensor, Rank rank, Scope scope, std::optional<double> value) {
    Batch batch{.readings = {{make_series(engine_busy, scope, "any", "gpu", "render"), time, value}},
                .client_lists = {{time, scope, {{.device = "gpu", .id = sensor}}}}};
    arbiter.offer({sensor, rank, time + second}, batch);
  };
  const auto winner = [&] {
    Batch batch;
    arbiter.take(time, batch);
    REQUIRE(batch.readings.size() == 1);
    REQUIRE(batch.client_lists.at(0).clients.size() == 1);
    return std::pair(batch.readings[0].value.value_or(-1), batch.client_lists[0].clients[0].id);
  };
  offer(1, Rank::counter, Scope::game, 10);
  offer(2, Rank::estimate, Scope::gpu, 20);
  CHECK(winner() == std::pair<double, std::uint64_t>(20, 2));
  offer(3, Rank::relayed, Scope::gpu, 30);
  offer(2, Rank::estimate, Scope::gpu, 20);
  CHECK(winner() == std::pair<double, std::uint64_t>(30, 3));
  offer(3, Rank::relayed, Scope::gpu, std::nullopt);
  offer(2, Rank::estimate, Scope::gpu, 20);
  CHECK(winner().first == 20);
  time += 2 * second;
  offer(1, Rank::counter, Scope::game, 10);
  CHECK(winner() == std::pair<double, std::uint64_t>(10, 1));
}

TEST_CASE("a game's sensors follow RINGSIDE_ROOT and RINGSIDE_GPU") {
  FakeMachine machine;
  machine.add_amd_gpu();
  machine.write(machine.add_amd_gpu(1, "0000:0c:00.0") + "/gpu_busy_percent", "5\n");
  setenv("RINGSIDE_ROOT", machine.root().c_str(), 1);
  GameSensors by_address({.pci_address = "0000:03:00.0"}, {});
  setenv("RINGSIDE_GPU", "card1", 1);
  GameSensors by_name({}, {});
  unsetenv("RINGSIDE_ROOT");
  unsetenv("RINGSIDE_GPU");
  for (const auto& [sensors, expected] : {std::pair(&by_address, 97), std::pair(&by_name, 5)}) {
    CHECK(sensors->gpu_id().empty());
    sensors->set_demand(SensorDemand::summary);
    Latest latest;
    CHECK(eventually([&latest, from = sensors] {
      Batch batch;
      from->collect(batch);
      latest.add(batch);
      return latest.has(gpu_busy);
    }));
    CHECK(latest.value(gpu_busy) == expected);
  }
  CHECK(by_name.gpu_id() == "0000:0c:00.0");
}
