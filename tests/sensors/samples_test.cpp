#include <simdjson.h>

#include <cmath>

#include "sampler/base/text.hpp"
#include "sampler/sensors/amd_metrics_table.hpp"
#include "sampler/sensors/fdinfo_text.hpp"
#include "tests/sensors/rig.hpp"
#include "tests/support/skip.hpp"

using namespace ringside;
using namespace ringside::test;
using namespace ringside::metrics;

namespace {

// Times are "name=ns", cycles "name=busy/total", memory "region=total,shared,resident" in KiB.
std::string outline(std::string_view content) {
  const auto info = parse_fdinfo(content);
  if (!info) return "no client";
  const auto number = [](std::optional<std::uint64_t> value, int divisor = 1) {
    return value ? text("{}", *value / divisor) : "";
  };
  std::string words = text("{} {} {}", info->driver, number(info->client_id), info->pci_address);
  for (const auto& engine : info->engines) {
    words += text(" {}={}", engine.name, number(engine.nanoseconds));
    if (engine.cycles)
      words += text("/{}/{}", *engine.cycles,
                    number(engine.total_cycles ? engine.total_cycles : engine.top_hertz));
    if (engine.percent) words += text("{:.2f}%", *engine.percent);
    if (engine.capacity > 1) words += text("x{}", engine.capacity);
  }
  for (const auto& memory : info->memory) {
    if (memory.total.value_or(0) + memory.resident.value_or(0) == 0) continue;
    words += text(" {}={},{},{}", memory.region, number(memory.total, 1024), number(memory.shared, 1024),
                  number(memory.resident, 1024));
  }
  return words;
}

// The first of a card's files with one of these names, as a number. NaN if there is none.
double raw(const fs::path& card, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (const auto& entry : fs::recursive_directory_iterator(card)) {
      if (entry.path().string().ends_with(text("/{}", name))) return std::stod(read_file(entry.path()));
    }
  }
  return NAN;
}

}  // namespace

TEST_CASE("fdinfo: prefixes, units, unknown keys and what is no client") {
  CHECK(
      outline("drm-driver:\tnew\r\ndrm-engine-capacity-a-b:\t3\ndrm-total-cycles-a-b: 9\ndrm-cycles-a-b:\t4\n"
              "drm-total-x_1:\t2 MiB\ndrm-memory-x_1: \t8 KiB\ndrm-resident-x_1:\t8192\ndrm-future-key:\t1\n"
              "drm-engine-bad:\t12 parsecs\ndrm-total-huge:\t18446744073709551615 MiB") ==
      "new   a-b=/4/9x3 x_1=2048,,8");
  CHECK(outline("pdev:\t0000:04:00.0\npasid:\t9\ngtt mem:\t4 kB\ncompute0:\t1.5%\ncompute1:\t2.25%\n") ==
        "amdgpu 9 0000:04:00.0 compute=3.30% gtt=,,4");
  CHECK(outline("size:\t4096\nexp_name:\tdrm\n") == "no client");
}

TEST_CASE("every published fdinfo sample") {
  if (lacks_samples()) return;
  const std::map<std::string, std::string> expected{
      {"amdgpu-2024-10-all-regions",
       "amdgpu 30 0000:04:00.0 render=19291217545 gtt=20480,0,20480 vram=155068,13584,155068"},
      {"amdgpu-5.15-percent", "amdgpu 32774 0000:04:00.0 render=70.59% vram=,,17196 gtt=,,6144"},
      {"amdgpu-legacy-memory-keys", "amdgpu 217 0000:08:00.0 render=107322799 vram=,,2068 gtt=,,8192"},
      {"amdxdna-kernel-doc", "amdxdna_accel_driver 3219 0000:c5:00.1 memory=67632,0,"},
      {"amdxdna-out-of-tree", "amdxdna_accel_driver 76 0000:c5:00.1 npu-amdxdna=0"},
      {"i915-kernel-doc", "i915 7 0000:00:02.0 render=9288864723 copy=2035071108 video=0x2 video-enhance=0"},
      {"i915-with-memory",
       "i915 39 0000:00:02.0 render=346249 copy=0 video=0x2 video-enhance=0 system0=6044,0,6044"},
      {"msm", "msm 7  gpu=1734371319/1153645024/800000000"},
      {"not-a-client-dmabuf", "no client"},
      {"panfrost-kernel-doc",
       "panfrost 14  fragment=1846584880/1424359409/799999987 vertex-tiler=71932239/52617357/799999987 "
       "memory=296960,0,36496"},
      {"panthor-kernel-doc", "panthor 10  panthor=111110952750/94439687187/1000000000 memory=16480,0,16480"},
      {"v3d", "v3d 81  bin=4916187 render=154563573 tfu=10574 csd=0 cache_clean=0 cpu=0 memory=15168,9336,"},
      {"xe-dgpu-kernel-doc",
       "xe 3 0000:03:00.0 render=/28257900/7655183225 copy=/0/7655183225 video=/0/7655183225x2 "
       "video-enhance=/0/7655183225x2 compute=/0/7655183225x4 gtt=192,0,192 vram0=23992,16384,23992"}};
  for (const auto& entry : fs::directory_iterator(samples() / "fdinfo")) {
    CHECK(outline(read_file(entry.path())) == expected.at(entry.path().stem()));
  }
}

TEST_CASE("every published gpu_metrics sample agrees with its decoded fields") {
  if (lacks_samples()) return;
  simdjson::dom::parser parser;
  const simdjson::dom::object files = parser.load(samples() / "gpu_metrics/decoded.json");
  for (const auto file : files) {
    CAPTURE(file.key);
    const auto table = decode_amd_metrics(read_file(samples() / "gpu_metrics" / file.key));
    REQUIRE(table.has_value() == bool(file.value["valid"]));
    if (!table) continue;
    const auto field = [&](const char* name, double divisor = 1) {
      double value = 0;
      const bool present = file.value["raw"][name].get(value) == simdjson::SUCCESS && value != 65535;
      return present ? std::optional(value / divisor) : std::nullopt;
    };
    const auto either = [&](const char* name, const char* other) {
      return field(name) ? field(name) : field(other);
    };
    const bool apu = table->format > 1;
    CHECK(table->temperature == (apu ? field("temperature_gfx", 100) : field("temperature_edge")));
    CHECK(table->junction_temperature == field("temperature_hotspot"));
    CHECK(table->memory_temperature == field("temperature_mem"));
    CHECK(table->soc_temperature == field("temperature_soc", 100));
    CHECK(table->power == (apu ? field("average_gfx_power", 1000) : field("average_socket_power")));
    CHECK(table->clock == either("current_gfxclk", "average_gfxclk_frequency"));
    CHECK(table->memory_clock == either("current_uclk", "average_uclk_frequency"));
    CHECK(table->memory_busy == field("average_umc_activity"));
    CHECK(table->fan == field("current_fan_speed"));
    CHECK(table->energy_steps == field("energy_accumulator"));
    CHECK(table->ram_reads.value_or(0) == field("average_dram_reads").value_or(0) * 1e6);
    if (apu) CHECK(table->package_power == field("average_socket_power", 1000));
    if (!apu || file.key == "lact-phoenix.bin")
      CHECK(table->busy == field("average_gfx_activity", apu ? 100 : 1));
    if (table->limited)
      CHECK(*table->limited == std::array{file.key == "mangohud-apu.bin", false, false, false});
  }
}

TEST_CASE("every published sysfs snapshot gives what its raw files hold") {
  if (lacks_samples()) return;
  int compared = 0;
  for (const char* vendor : {"amd", "intel"}) {
    for (const auto& snapshot : fs::directory_iterator(samples() / "sysfs" / vendor)) {
      CAPTURE(snapshot.path());
      const TempFolder root;
      fs::create_directories(root / "sys/class");
      fs::create_directory_symlink(snapshot.path(), root / "sys/class/drm");
      ScriptedHost host(root.path());
      Sources sources(host);
      sources.sample();
      REQUIRE(sources.gpus.size() == 1);
      CHECK(sources.gpus[0].pci_address.size() == 12);
      const auto check = [&](const Metric& metric, const char* instance, double divisor,
                             std::initializer_list<std::string_view> names) {
        const double expected = raw(snapshot.path(), names) / divisor;
        if (std::isnan(expected)) return;
        CAPTURE(metric.name);
        CHECK(sources.value(metric, instance) == about(expected));
        ++compared;
      };
      const bool xe = sources.gpus[0].driver == "xe";
      const bool apu = !xe && !std::isnan(raw(snapshot.path(), {"in1_input"}));
      check(gpu_busy, "", 1, {"gpu_busy_percent"});
      check(engine_busy, "video", 1, {"vcn_busy_percent"});
      check(gpu_memory_busy, "", 1, {"mem_busy_percent"});
      check(gpu_memory_used, "", 1, {"mem_info_vram_used"});
      check(gpu_memory_total, "", 1, {"mem_info_vram_total"});
      check(gpu_clock, "", 1e6, {"freq1_input"});
      check(gpu_clock, "", 1, {"gt_act_freq_mhz", "gt0/freq0/act_freq"});
      check(gpu_clock_requested, "", 1, {"gt_cur_freq_mhz", "gt0/freq0/cur_freq"});
      check(gpu_clock_requested, "gt1", 1, {"gt1/freq0/cur_freq"});
      check(gpu_memory_clock, "", 1e6, {"freq2_input"});
      check(apu ? cpu_power : gpu_power, "", 1e6, {"power1_average"});
      check(gpu_power_limit, "", 1e6, {"power1_cap", "power1_max", "power2_max"});
      check(gpu_temperature, "", 1e3, {xe ? "temp2_input" : "temp1_input"});
      check(gpu_temperature, "memory", 1e3, {"temp3_input"});
      check(gpu_voltage, "", 1, {xe ? "in1_input" : "in0_input"});
      check(gpu_fan, "", 1, {"fan1_input"});
      check(gpu_throttled, "pl1", 1, {"throttle_reason_pl1", "gt0/freq0/throttle/reason_pl1"});
      CHECK(sources.has(gpu_energy) == !std::isnan(raw(snapshot.path(), {"energy1_input", "energy2_input"})));
      CHECK(sources.has(gpu_rc6) ==
            !std::isnan(raw(snapshot.path(), {"rc6_residency_ms", "idle_residency_ms"})));
    }
  }
  CHECK(compared > 140);
}
