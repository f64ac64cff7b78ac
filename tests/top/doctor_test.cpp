#include "sampler/base/text.hpp"
#include "tests/top/scene.hpp"

using namespace ringside;
using namespace ringside::test;

TEST_CASE_FIXTURE(Scene, "doctor names each metric's source, or why it is missing") {
  machine.add_amd_gpu();
  machine.write(machine.add_amd_gpu(1, "0000:0c:00.0") + "/power/runtime_status", "suspended\n");
  machine.add_gpu(2, "nvidia", "0000:01:00.0");
  Environment variables = environment();
  variables["FAKE_NVML_INIT"] = "18";
  const std::string report = run({ringside_program(), "doctor", "--root", machine.root()}, variables).out;
  CHECK(contains(report, "gpu.clock            amdgpu       2410 MHz\n"));
  CHECK(contains(report, "gpu.fan              missing      not reported by this GPU"));
  CHECK(contains(report, "gpu.clock            missing      NVIDIA's driver was updated: restart"));
  CHECK(contains(report, "cpu.temperature      missing      no CPU sensor: load"));
  CHECK(contains(report, "It is suspended"));
}

TEST_CASE_FIXTURE(Scene, "a bundle replays as its machine read, without serial numbers or names") {
  machine.write("/sys/class/hwmon/hwmon0/name", "SECRET-gamepad\n");
  machine.write("/proc/driver/nvidia/gpus/0000:41:00.0/information",
                "Model: NVIDIA T4\nGPU UUID: GPU-SECRET\n");
  record_intel_bundle();
  REQUIRE(ringside({"doctor", "--root", machine.bundle(), "--bundle", home / "copy"}).exit_code == 0);
  const auto replay = [&](const std::string& root) {
    return jq(ringside({"top", "-J", "-d", "card0", "--root", root}).out, "map(del(.clients[].name))");
  };
  CHECK(contains(replay(home / "copy"), R"("Render/3D":{"busy":60,)"));
  CHECK(replay(home / "copy") == replay(machine.bundle()));
  for (const auto& entry : fs::recursive_directory_iterator(home / "copy")) {
    const std::string content = entry.is_symlink()     ? fs::read_symlink(entry).string()
                                : entry.is_directory() ? ""
                                                       : read_file(entry);
    CHECK_MESSAGE((!contains(content, "SECRET") && !contains(content, "sleeper")), entry.path());
  }
  CHECK(contains(ringside({"doctor", "--bundle", home / "copy"}).err, "exists already"));
  write_file(home / "copy/ringside-bundle", "ringside bundle 2\n");
  CHECK(contains(ringside({"top", "--root", home / "copy"}).err, "newer Ringside"));
}

TEST_CASE_FIXTURE(Scene, "a bundle of this machine replays its CPU load") {
  REQUIRE(ringside({"doctor", "--bundle", home / "here"}).exit_code == 0);
  CHECK(contains(ringside({"doctor", "--root", home / "here"}).out, "cpu.load             system"));
}

#ifdef __x86_64__
TEST_CASE_FIXTURE(Scene, "doctor tries the layer of each architecture") {
  const fs::path prefix = home / "prefix";
  fs::create_directories(prefix / "bin");
  fs::copy(ringside_program(), prefix / "bin/ringside");
  const auto doctor = [&](const std::string& data_folders) {
    Environment variables = environment();
    variables["XDG_DATA_DIRS"] = data_folders;
    return run({prefix / "bin/ringside", "doctor"}, variables).out;
  };
  CHECK(contains(doctor(home.path()), "i386    not built"));
  for (const auto& [architecture, script] :
       {std::pair("x86_64", "test \"$RINGSIDE\" = 1"), {"i386", "echo no loader; exit 1"}}) {
    write_file(prefix / text("share/vulkan/implicit_layer.d/ringside.{}.json", architecture), "{}");
    const fs::path probe = prefix / "lib/ringside" / architecture / "ringside-probe";
    write_file(probe, text("#!/bin/sh\n{}\n", script));
    fs::permissions(probe, fs::perms::owner_all);
  }
  CHECK(contains(doctor(home.path()), "x86_64  loads; not installed"));
  const std::string installed = doctor(prefix / "share");
  CHECK(contains(installed, "x86_64  loads; installed as"));
  CHECK(contains(installed, "i386    does not load: no loader"));
}
#endif
