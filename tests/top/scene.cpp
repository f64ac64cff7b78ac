#include "tests/top/scene.hpp"

#include "sampler/base/text.hpp"

namespace ringside::test {

Scene::~Scene() {
  if (fs::exists(home / "ringside/jobs")) ringside({"stats", "-a"});
}

Environment Scene::environment() const {
  return {{"XDG_DATA_HOME", home.path()},
          {"RINGSIDE_SERVICE", home / "none"},
          {"LD_LIBRARY_PATH", test_tree() / "lib/nvml"}};
}

Outcome Scene::ringside(Words arguments) const {
  arguments.insert(arguments.begin(), ringside_program());
  return run(arguments, environment());
}

std::string Scene::jq(const std::string& json, const std::string& filter) const {
  write_file(home / "input.json", json);
  // Without arithmetic, jq 1.7 keeps a number as it was written.
  const Outcome outcome = run({"jq", "-c", "(" + filter + ") | (.. | numbers) += 0", home / "input.json"});
  CHECK_MESSAGE(outcome.exit_code == 0, outcome.err, json);
  return std::string(trim(outcome.out));
}

void Scene::record_intel_bundle() {
  const std::string device = machine.add_gpu(0, "i915", "0000:00:02.0", "8086:56A5");
  const std::string gt = "/sys/class/drm/card0/gt/gt";
  machine.write(gt + "0/rps_act_freq_mhz", "1800\n");
  machine.write(gt + "0/rps_cur_freq_mhz", "2000\n");
  machine.write(gt + "1/rps_act_freq_mhz", "700\n");
  machine.write(device + "/serial_number", "SECRET-SERIAL\n");
  const std::string memory =
      "drm-total-local0:\t8 MiB\ndrm-resident-local0:\t4 MiB\ndrm-total-system0:\t1 KiB\n";
  for (Nanos step = 0; step < 4; ++step) {
    machine.write(gt + "0/rc6_residency_ms", text("{}\n", 500 * step));
    machine.write(device + "/hwmon/hwmon1/energy1_input", text("{}\n", 100'000'000 * step));
    machine.set_client(100, 3, "game", i915_fdinfo(1, step * 800 * millisecond, 0, memory));
    machine.set_client(100, 4, "game", i915_fdinfo(2, step * 400 * millisecond, 0, memory));
    machine.set_client(50, 3, odd_name, i915_fdinfo(3, 0, step * 3 * second));
    machine.set_client(60, 3, "sleeper", i915_fdinfo(4, 0, 0, "drm-client-name:\tSECRET-TITLE\n"));
    machine.add_descriptor(60, 4, "/home/SECRET/diary");
    machine.snapshot((10 + 2 * step) * second);
  }
}

}  // namespace ringside::test
