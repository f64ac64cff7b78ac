#include <csignal>

#include "capture/writer.hpp"
#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"
#include "sampler/sensors/host.hpp"
#include "tests/top/scene.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

struct Jobs : Scene {
  Outcome start(const std::string& id, const Words& more = {}) const {
    Words words{"stats", "--jstart=" + id, "--period", "20", "--root", machine.root()};
    words.insert(words.end(), more.begin(), more.end());
    return ringside(words);
  }
  std::string show(const std::string& id, const std::string& filter) const {
    return jq(ringside({"stats", "-j", id, "-v", "--json"}).out, filter);
  }
  // The one whose command line names this test's machine.
  pid_t recorder() const {
    for (const auto& entry : fs::directory_iterator("/proc")) {
      const std::string name = entry.path().filename();
      if (name.find_first_not_of("0123456789") != std::string::npos) continue;
      if (contains(Host().read(entry.path() / "cmdline").content, machine.root())) return std::stoi(name);
    }
    return 0;
  }

  std::string first = machine.add_amd_gpu();
};

}  // namespace

TEST_CASE_FIXTURE(Jobs, "a job outlives its shell, can be shown while it runs, and is an ordinary capture") {
  machine.write(machine.add_amd_gpu(1, "0000:0c:00.0") + "/hwmon/hwmon2/power1_average", "12000000\n");
  // The pipe would keep cat waiting if the recorder held on to it, and the shell's whole group is killed.
  CHECK(run({"sh", "-c", R"("$0" stats -s train --period 20 --root "$1" 2>&1 | cat)", ringside_program(),
             machine.root()},
            environment())
            .exit_code == 0);
  CHECK(eventually([&] { return show("train", ".gpu_0.gpu_temperature_min") == "67"; }));
  machine.write(first + "/hwmon/hwmon2/temp1_input", "81000\n");
  CHECK(eventually(
      [&] { return show("train", "[.state, .job_summary.gpu_temperature_max]") == R"(["running",81])"; }));
  CHECK(contains(ringside({"stats", "-l"}).out, "running     train"));

  CHECK(ringside({"stats", "-x", "train", "--json"}).out == "{\"status\":\"ok\"}\n");
  CHECK(show("train",
             "[.state, (.job_summary | .power_usage_max, .power_usage_min, .pcie_rx_avg), "
             ".gpu_1.power_usage_avg]") == R"(["finished",212,12,null,12])");
  CHECK(show("train", ".job_summary.end_time <= now + 1") == "true");
  CHECK(contains(ringside({"stats", "-j", "train", "-v"}).out, "GPU 1: AMD 1002:744c at 0000:0c:00.0"));
  const std::string capture = show("train", ".capture");
  CHECK(contains(ringside({"report", capture.substr(1, capture.size() - 2)}).out, "2410"));
  CHECK(contains(ringside({"stats", "-x", "train"}).err, "is not running"));

  CHECK(start("second", {"-g", "1"}).exit_code == 0);
  CHECK(show("second", R"([has("gpu_0"), has("gpu_1")])") == "[false,true]");
  CHECK(contains(start("third", {"-g", "0,2"}).err, "there is no GPU \"2\""));
  CHECK(ringside({"stats", "-a"}).out == "Removed 2 jobs.\n");
  CHECK(eventually([&] { return recorder() == 0; }));
}

TEST_CASE_FIXTURE(Jobs, "a job is readable after its recorder is killed") {
  REQUIRE(start("job").exit_code == 0);
  CHECK(eventually([&] { return show("job", ".job_summary.gpu_clock_avg") == "2410"; }));
  const pid_t pid = recorder();
  REQUIRE(pid > 0);
  kill(pid, SIGKILL);
  CHECK(eventually(
      [&] { return show("job", "[.state, .job_summary.gpu_clock_avg]") == R"(["interrupted",2410])"; }));
  CHECK(ringside({"stats", "-r", "job"}).exit_code == 0);
}

TEST_CASE_FIXTURE(Jobs, "an id is data, and a duplicate or unknown one is an error") {
  write_file(home / "ringside/precious", "kept");
  for (const std::string id : {"..", "../precious", "/", "a b\"é"}) {
    CAPTURE(id);
    CHECK(contains(ringside({"stats", "-r", id}).err, "there is no job"));
    CHECK(start(id).exit_code == 0);
    CHECK(contains(start(id).err, "exists already"));
    CHECK(contains(ringside({"stats", "--list"}).out, id + "\n"));
    CHECK(ringside({"stats", "-r", id}).exit_code == 0);
  }
  CHECK(read_file(home / "ringside/precious") == "kept");
  CHECK(contains(start(std::string(121, 'x')).err, "1 to 120 bytes"));
  const Outcome unknown = ringside({"stats", "-j", "nothing", "--json"});
  CHECK(unknown.exit_code == 1);
  CHECK(jq(unknown.out, "[.status, (.description | length > 0)]") == R"(["error",true])");
}

TEST_CASE_FIXTURE(Jobs, "a version 1 record is read, and its figures are those worked out by hand") {
  using namespace metrics;
  const std::string folder = home / "ringside/jobs/6f6c64";
  write_file(folder + "/job.json", read_file(source_tree() / "tests/top/job-v1.json"));
  CaptureWriter writer(folder + "/capture.jsonl.zst", {}, 5000 * second);
  const auto add = [&](const Metric& metric, const char* device, Nanos time, double value) {
    writer.add({.time = time, .readings = {{make_series(metric, Scope::gpu, "test", device), time, value}}});
  };
  for (int step = 0; step < 3; ++step) {
    const Nanos time = (5000 + 10 * step) * second;
    add(gpu_power, "0000:03:00.0", time, 100 + 100 * step);
    add(gpu_energy, "0000:03:00.0", time, 777 * step);
    add(ecc_corrected, "0000:03:00.0", time, 40 + step);
    add(gpu_power, "0000:0c:00.0", time, 50);
    add(gpu_memory_total, "0000:0c:00.0", time, 4000);
    add(gpu_memory_used, "0000:0c:00.0", time, 1000 * step);
  }
  writer.finish();
  CHECK(show("old", "[.gpu_0, .gpu_2, .job_summary] | map([(.energy_consumed | round), .energy_source])") ==
        R"([[1554,"counter"],[1000,"power"],[2554,"power"]])");
  CHECK(show("old",
             ".job_summary | [.start_time, .end_time, .execution_time, .max_gpu_memory_used, .ecc_correct, "
             ".ecc_uncorrect, .memory_utilization_max, (.power_usage_avg | round)]") ==
        "[1790000000,1790000020,20,2000,2,null,50,125]");
  CHECK(show("old", ".gpu_0.power_usage_stanard_deviation * 100 | round") == "8165");

  write_file(folder + "/job.json", R"({"format":"ringside-job","version":2})");
  CHECK(contains(ringside({"stats", "-j", "old"}).err, "newer Ringside"));
  CHECK(contains(ringside({"stats", "-l"}).out, "unreadable"));
}
