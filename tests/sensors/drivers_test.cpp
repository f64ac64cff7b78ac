#include <dlfcn.h>
#include <i915_drm.h>
#include <sys/sysmacros.h>

#include <cmath>
#include <cstring>

#include "sampler/base/text.hpp"
#include "sampler/sensors/amd_metrics_table.hpp"
#include "tests/sensors/rig.hpp"
#include "tests/support/process.hpp"
#include "tests/support/skip.hpp"

using namespace ringside;
using namespace ringside::test;
using namespace ringside::metrics;

namespace {

struct Rig {
  FakeMachine machine;
  ScriptedHost host{machine.root()};
};

// All ones but for the header and the given 16-bit fields.
std::string amd_table(int format, int content, std::size_t size,
                      const std::map<std::size_t, std::uint16_t>& fields) {
  std::string bytes(size, '\xff');
  std::map<std::size_t, std::uint16_t> all = fields;
  all.insert({{0, size}, {2, format | content << 8}});
  for (const auto& [offset, value] : all) std::memcpy(&bytes[offset], &value, 2);
  return bytes;
}

// Answers both drivers' memory queries: system memory, then 8 GiB of video memory.
class IntelHost : public ScriptedHost {
 public:
  using ScriptedHost::ScriptedHost;

  Descriptor open_device(const std::string&) const override { return Descriptor(dup(STDERR_FILENO)); }
  int ioctl(const Descriptor&, unsigned long request, void* argument) const override {
    constexpr std::uint64_t total = 8ULL << 30;
    if (request == DRM_IOCTL_I915_QUERY) {
      auto* item = reinterpret_cast<drm_i915_query_item*>(static_cast<drm_i915_query*>(argument)->items_ptr);
      auto* reply = reinterpret_cast<drm_i915_query_memory_regions*>(item->data_ptr);
      reply->num_regions = 2;
      reply->regions[0] = {.probed_size = 32ULL << 30};
      reply->regions[1] = {
          .region = {I915_MEMORY_CLASS_DEVICE}, .probed_size = total, .unallocated_size = total - used};
      return 0;
    }
    // DRM_IOCTL_XE_DEVICE_QUERY, in 64-bit words: extensions, query and size, data.
    auto* query = static_cast<std::uint64_t*>(argument);
    if (request != 0xc0286440 || (query[1] & 0xffffffff) != 1) return EINVAL;
    std::array<std::uint64_t, 23> reply{2, 0, 32ULL << 30};
    reply[12] = 1, reply[13] = total, reply[14] = used;
    if (query[1] >> 32 == sizeof reply)
      std::memcpy(reinterpret_cast<void*>(query[2]), reply.data(), sizeof reply);
    query[1] = 1 | std::uint64_t{sizeof reply} << 32;
    return 0;
  }

  std::uint64_t used = 1 << 30;
};

int fake_nvml(const char* counter) {
  static void* const library = dlopen((test_tree() / "lib/nvml/libnvidia-ml.so.1").c_str(), RTLD_NOW);
  REQUIRE(library != nullptr);
  return reinterpret_cast<int (*)()>(dlsym(library, counter))();
}

}  // namespace

TEST_CASE_FIXTURE(Rig, "a game's GPU is matched by node, address or UUID, and never by position") {
  machine.add_gpu(0, "amdgpu", "0000:0c:00.0");
  machine.add_gpu(1, "amdgpu", "0000:03:00.0");
  machine.add_gpu(2, "simple-framebuffer", "simple-framebuffer.0", "");
  machine.write("/sys/class/drm/card1-DP-1/status", "connected\n");
  machine.write("/proc/driver/nvidia/gpus/0000:41:00.0/information",
                "Model: \t\t NVIDIA T4\nGPU UUID: \t GPU-01020304-0000-0000-0000-0000000000ff\n");
  const std::vector<Gpu> gpus = find_gpus(host);
  REQUIRE(gpus.size() == 3);
  const auto matched = [&](const GpuIdentity& identity) {
    const Gpu* gpu = match_gpu(gpus, identity);
    return gpu != nullptr ? gpu->id : "none";
  };
  CHECK(matched({.render_node = makedev(226, 128)}) == "0000:0c:00.0");
  CHECK(matched({.primary_node = makedev(226, 1)}) == "0000:03:00.0");
  CHECK(matched({.pci_address = "0000:0C:00.0"}) == "0000:0c:00.0");
  CHECK(matched({.vendor_id = 0x1002, .uuid = {0, 0, 0, 0, 0x0c}}) == "0000:0c:00.0");
  CHECK(matched({.uuid = {1, 2, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff}}) == "0000:41:00.0");
  CHECK(matched({.vendor_id = 0x10005, .uuid = {'m', 'e', 's', 'a'}}) == "none");
  CHECK(matched({.vendor_id = 0x1002, .device_id = 0x744c}) == "none");
  CHECK(gpus[2].name == "NVIDIA T4");

  for (const char* name :
       {"0000:0C:00.0", "card0", "drm:/dev/dri/renderD128", "sys:/sys/devices/pci0000:00/0000:0c:00.0/",
        "pci:vendor=1002,device=744C,card=1", "pci:vendor=AMD,card=1", "pci:slot=0000:0c:00.0"}) {
    CAPTURE(name);
    CHECK(is_named(gpus[1], name, gpus));
    CHECK(!is_named(gpus[0], name, gpus));
  }
}

TEST_CASE_FIXTURE(Rig, "amdgpu's files win over its table, which fills the gaps") {
  const std::string device = machine.add_amd_gpu();
  machine.write(device + "/gpu_metrics",
                amd_table(1, 3, 120, {{4, 50}, {6, 99}, {20, 7}, {112, 1}, {114, 0}, {116, 0x10}, {118, 0}}));
  machine.write(device + "/pp_dpm_mclk", "0: 96Mhz\n1: 1249Mhz *\n");
  machine.write(device + "/pcie_bw", "1000 500 256\n");
  machine.write(device + "/ras/umc_err_count", "ue: 1\nce: 12\n");
  machine.write(device + "/hwmon/hwmon2/fan1_input", "N/A\n");
  Sources sources(host);
  CHECK(sources.value(gpu_temperature) == 67);
  CHECK(sources.value(gpu_temperature, "junction") == 99);
  CHECK(sources.value(engine_busy, "render") == 97);
  CHECK(sources.value(engine_busy, "video") == 7);
  CHECK(sources.value(gpu_memory_clock) == 1249);
  CHECK(sources.value(gpu_throttled, "power") == 1);
  CHECK(sources.value(gpu_throttled, "thermal") == 1);
  CHECK(sources.value(gpu_throttled, "current") == 0);
  CHECK(sources.value(pcie_received) == 256'000);
  CHECK(sources.value(ecc_corrected) == 12);
  CHECK(sources.reason(gpu_fan) == "the driver gave no number");

  machine.remove(device + "/hwmon/hwmon2/temp1_input");
  sources.sample();
  sources.sample();
  CHECK(sources.value(gpu_temperature) == 50);
  CHECK(contains(Sources(host, {.in_game = true, .game_pid = 1}).reason(pcie_received), "slow_sensors"));
}

TEST_CASE("gpu_metrics is read by both revisions, and an activity of unknown unit is left out") {
  const auto decoded = [](int format, int content, std::size_t size,
                          const std::map<std::size_t, std::uint16_t>& fields) {
    return decode_amd_metrics(amd_table(format, content, size, fields)).value_or(AmdMetricsTable{});
  };
  CHECK(decoded(1, 0, 80, {{16, 61}}).temperature == 61);
  CHECK(decoded(1, 0, 80, {{34, 180}}).power == 180);
  CHECK(decoded(1, 1, 96, {{40, 1700}}).clock == 1700);
  CHECK(decoded(1, 2, 104, {{68, 4}, {70, 0}}).limited_somehow == true);
  CHECK(decoded(2, 0, 120, {{50, 4500}}).power == 4.5);
  CHECK(decoded(2, 0, 120, {{80, 900}}).clock == 900);
  CHECK(decoded(2, 1, 120, {{28, 79}}).busy == 0.79);
  CHECK(decoded(2, 4, 168, {{28, 7900}}).busy == 79);
  CHECK(!decoded(2, 3, 152, {{28, 79}}).busy);
  CHECK(!decode_amd_metrics(amd_table(1, 4, 288, {})));
  CHECK(!decode_amd_metrics(amd_table(1, 3, 96, {})));
  CHECK(!decode_amd_metrics(amd_table(1, 3, 120, {}).substr(0, 100)));
}

TEST_CASE_FIXTURE(Rig, "an APU's package power is not the GPU's, and its throttle counters must rise") {
  const std::string device = machine.add_amd_gpu();
  machine.write(device + "/hwmon/hwmon2/in1_input", "600\n");
  const auto set = [&](std::uint16_t fast_limit) {
    machine.write(
        device + "/gpu_metrics",
        amd_table(3, 0, 264, {{124, 9000}, {126, 0}, {228, 0}, {230, 0}, {236, fast_limit}, {238, 0}}));
  };
  set(40);
  Sources sources(host);
  CHECK(sources.value(cpu_power) == 212);
  CHECK(sources.value(gpu_power) == 9);
  sources.sample();
  CHECK(sources.value(gpu_throttled, "power") == 0);
  set(41);
  sources.sample();
  CHECK(sources.value(gpu_throttled, "power") == 1);
}

TEST_CASE_FIXTURE(Rig, "i915 gives each GT, and power from energy across a reset and a long gap") {
  const std::string energy = machine.add_gpu(0, "i915", "0000:03:00.0") + "/hwmon/hwmon1/energy1_input";
  const std::string gt = "/sys/class/drm/card0/gt/gt";
  machine.write(gt + "0/rps_act_freq_mhz", "1800\n");
  machine.write(gt + "1/rps_cur_freq_mhz", "700\n");
  machine.write(gt + "0/rc6_residency_ms", "1000\n");
  for (const char* name : {"status", "pl1", "thermal"})
    machine.write(gt + "0/throttle_reason_" + name, "0\n");
  machine.write(energy, "9000000000\n");
  Sources sources(host);
  const auto power_at = [&](const char* microjoules, Nanos later) {
    machine.write(energy, microjoules);
    sources.sample(later);
    return sources.value(gpu_power);
  };
  machine.write(gt + "0/rc6_residency_ms", "1500\n");
  for (const char* name : {"status", "pl1"}) machine.write(gt + "0/throttle_reason_" + name, "1\n");
  CHECK(power_at("9100000000", 2 * second) == about(50));
  CHECK(sources.value(gpu_rc6) == about(25));
  CHECK(sources.value(gpu_clock) == 1800);
  CHECK(sources.value(gpu_clock_requested, "gt1") == 700);
  CHECK(sources.value(gpu_throttled, "pl1") == 1);
  CHECK(sources.value(gpu_throttled, "thermal") == 0);
  CHECK(sources.value(gpu_throttled, "other") == 0);
  CHECK(std::isnan(power_at("5000000", second)));
  CHECK(power_at("35000000", second) == about(30));
  CHECK(std::isnan(power_at("900000000", 600 * second)));
  CHECK(sources.value(gpu_energy) == about(130));
}

TEST_CASE("Intel's video memory comes from the driver, and 0 in use means that it will not tell") {
  for (const char* driver : {"i915", "xe"}) {
    CAPTURE(driver);
    FakeMachine machine;
    machine.write(machine.add_gpu(0, driver, "0000:03:00.0") + "/hwmon/hwmon1/name", driver);
    IntelHost host(machine.root());
    Sources sources(host);
    CHECK(sources.value(gpu_memory_total) == 8.0 * (1 << 30));
    CHECK(sources.value(gpu_memory_used) == 1 << 30);
    host.used = 0;
    sources.sample();
    CHECK(contains(sources.reason(gpu_memory_used), "privileged"));
  }
}

TEST_CASE_FIXTURE(Rig, "the CPU, RAM and the game's memory") {
  machine.add_amd_gpu();
  machine.write("/proc/stat",
                "cpu  100 0 100 800 0 0 0 0 50 0\ncpu0 50 0 50 400 0 0 0 0\ncpu1 50 0 50 400 0 0 0 0\n");
  machine.write("/proc/meminfo", "MemTotal:  4000 kB\nMemFree:  10 kB\nMemAvailable:  1000 kB\n");
  machine.write("/proc/self/status", "Name:\tVmRSS: 1\nVmRSS:\t  2048 kB\n");
  machine.write("/sys/class/hwmon/hwmon0/name", "nvme\n");
  machine.write("/sys/class/hwmon/hwmon0/temp1_input", "30000\n");
  machine.write("/sys/class/hwmon/hwmon10/name", "k10temp\n");
  machine.write("/sys/class/hwmon/hwmon10/temp1_input", "61250\n");
  Sources sources(host, {.in_game = true, .game_pid = 1});
  machine.write("/proc/stat",
                "cpu  180 0 120 880 20 0 0 0 90 0\ncpu0 130 0 60 410 0 0 0 0\ncpu1 50 0 60 470 20 0 0 0\n");
  sources.sample();
  CHECK(sources.value(cpu_load) == about(50));
  CHECK(sources.value(cpu_busiest_core) == about(90));
  CHECK(sources.value(cpu_temperature) == 61.25);
  CHECK(sources.value(ram_used) == 3000 * 1024);
  CHECK(sources.value(game_memory) == 2 << 20);
}

TEST_CASE_FIXTURE(Rig, "a CPU that goes offline does not lend its counts to the next") {
  machine.add_amd_gpu();
  machine.write("/proc/stat", "cpu  100 0 0 100 0 0 0 0\ncpu0 0 0 0 100 0 0 0 0\ncpu1 100 0 0 0 0 0 0 0\n");
  Sources sources(host, {.in_game = true, .game_pid = 1});
  machine.write("/proc/stat", "cpu  125 0 0 175 0 0 0 0\ncpu1 125 0 0 75 0 0 0 0\n");
  sources.sample();
  CHECK(sources.value(cpu_busiest_core) == about(25));
}

TEST_CASE_FIXTURE(Rig, "NVML gives sensors and processes, but a game only what is quick") {
  machine.add_gpu(0, "nvidia", "0000:01:00.0", "10DE:2704");
  machine.write("/proc/700/comm", "game\n");
  const int slow_calls = fake_nvml("fake_nvml_slow_calls");
  {
    Sources sources(host, {.in_game = true, .game_pid = 700});
    sources.sample();
    CHECK(sources.value(gpu_busy) == 83);
    CHECK(sources.value(gpu_memory_busy) == 41);
    CHECK(sources.value(engine_busy, "video") == 7);
    CHECK(sources.value(engine_busy, "video-encode") == 12);
    CHECK(sources.value(gpu_clock) == 2505);
    CHECK(sources.value(gpu_memory_clock) == 11201);
    CHECK(sources.value(gpu_power) == about(250.5));
    CHECK(sources.value(gpu_energy) == about(100));
    CHECK(sources.value(gpu_memory_used) == 6.0 * (1 << 30));
    CHECK(sources.value(gpu_throttled, "power") == 1);
    CHECK(sources.value(gpu_throttled, "thermal") == 0);
    CHECK(sources.reason(engine_busy, "jpeg") == "not reported by this GPU");
    CHECK(sources.reason(gpu_power_limit) == "needs a newer NVIDIA driver");
    CHECK(fake_nvml("fake_nvml_slow_calls") == slow_calls);
  }
  CHECK(fake_nvml("fake_nvml_sessions") == 0);

  Sources sources(host, {.in_game = true, .game_pid = 700, .options = {.slow_sensors = true}});
  CHECK(sources.value(pcie_received) == 4000 * 1024);
  REQUIRE(sources.clients.clients.size() == 202);
  CHECK(sources.clients.clients[0].name == "game");
  CHECK(sources.clients.clients[0].is_game);
  CHECK(sources.clients.clients[0].memory.at(0).resident == 3ULL << 30);
  CHECK(sources.clients.clients[1].memory.empty());
  CHECK(sources.busy(700, "render") == 80);
  CHECK(sources.busy(700, "video-encode") == 12);
  sources.sample();
  CHECK(sources.busy(700, "render") == 0);
}

TEST_CASE("our NVML declarations agree with nvml.h") {
  const fs::path folder = test_cache() / "nvml";
  if (lacks(fs::exists(folder / "nvml.h"), "nvml.h (tests/setup/nvml.sh)")) return;
  const Outcome compiler =
      run({COMPILER, "-std=c++20", "-fsyntax-only", "-w", "-I", folder, "-I", source_tree(), "-x", "c++",
           source_tree() / "tests/sensors/nvml_declarations.inc"});
  CHECK_MESSAGE(compiler.exit_code == 0, compiler.err);
}
