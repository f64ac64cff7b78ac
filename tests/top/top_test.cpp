#include <csignal>

#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"
#include "tests/support/skip.hpp"
#include "tests/top/scene.hpp"
#include "tools/top/layout.hpp"
#include "tools/top/records.hpp"

using namespace ringside;
using namespace ringside::test;

TEST_CASE_FIXTURE(Scene, "-J writes intel_gpu_top's record") {
  record_intel_bundle();
  const std::string json = ringside({"top", "-J", "--root", machine.bundle()}).out;
  CHECK(jq(json, "length") == "3");
  CHECK(
      jq(json, ".[0] | del(.clients, .ringside)") ==
      R"({"period":{"duration":2000,"unit":"ms"},"frequency":{"requested":2000,"actual":1800,"unit":"MHz"},)"
      R"("rc6":{"value":25,"unit":"%"},"power":{"GPU":50,"unit":"W"},)"
      R"("engines":{"Render/3D":{"busy":60,"unit":"%"},"Video":{"busy":75,"unit":"%"}}})");
  CHECK(
      jq(json, R"(.[2].clients["4294967196"])") ==
      R"({"name":"game","pid":"100","memory":{"system":{"total":"2048"},"local":{"total":"16777216","resident":"8388608"}},)"
      R"("engine-classes":{"Render/3D":{"busy":"60.000000","unit":"%"},"Video":{"busy":"0.000000","unit":"%"}}})");
  CHECK(jq(json, R"(.[0].clients["4294967246"] | [.name, .["engine-classes"].Video.busy])") ==
        R"(["a\"\\?[2J?=漢","150.000000"])");
  CHECK(contains(json, "\t\t\"Render/3D\": {\n\t\t\t\"busy\": 60.000000,\n"));

  const std::string physical = ringside({"top", "-J", "-p", "-m", "-n", "1", "--root", machine.bundle()}).out;
  CHECK(
      jq(physical,
         R"(map([.["frequency-gt1"].actual, (.engines | keys), (.clients["4294967196"].memory | keys)]))") ==
      R"([[700,["Render/3D/0","Video"],["local0","system0"]]])");
}

TEST_CASE_FIXTURE(Scene, "-c and -l write intel_gpu_top's columns, and report reads our output back") {
  record_intel_bundle();
  CHECK(ringside({"top", "-c", "-n", "1", "--root", machine.bundle()}).out ==
        "Freq MHz req,Freq MHz act,RC6 %,Power W gpu,RCS %,VCS %\n"
        "2000.000000,1800.000000,25.000000,50.000000,60.000000,75.000000\n");
  CHECK(contains(ringside({"top", "--root", machine.bundle()}).out,
                 "    2000    1800   25.00   50.00   60.00   75.00\n"));
  for (const char* format : {"-J", "-c"}) {
    CHECK(ringside({"top", format, "-o", home / "log", "--root", machine.bundle()}).out.empty());
    const Outcome report = ringside({"report", home / "log"});
    CHECK(contains(report.out, "intel_gpu_top"));
    CHECK(contains(report.out, "1800"));
  }
}

TEST_CASE("depths and privileged counters appear in every form when a source gives them") {
  using namespace metrics;
  tools::GpuState state;
  const auto add = [&](const Metric& metric, const char* instance, double value) {
    state.readings.push_back({make_series(metric, Scope::gpu, "pmu", "gpu", instance), 0, value});
  };
  add(engine_busy, "video", 40);
  add(engine_busy, "video/0", 80);
  add(engine_busy, "video/1", 0);
  add(engine_sema, "video", 2);
  add(engine_runnable, "video", 1.25);
  add(gpu_interrupts, "", 900);
  add(ram_reads, "", 3 << 20);
  CHECK(tools::csv_format({})->record(state) ==
        "IRQ /s,IMC MiB/s rd,VCS %,VCS se,VCS runnable\n900.000000,3.000000,40.000000,2.000000,1.250000\n");
  CHECK(tools::csv_format({.physical_engines = true})
            ->record(state)
            .starts_with("IRQ /s,IMC MiB/s rd,VCS/0 %,VCS/1 %\n"));
  CHECK(contains(tools::json_format({})->record(state), "\"runnable\": 1.250000"));
  for (int width = 0; width < 200; ++width) {
    std::string screen;
    for (const auto& line : tools::lay_out(state, {.width = width})) {
      for (const auto& span : line) screen += span.text;
    }
    REQUIRE((contains(screen, "SEMA  RUNNABLE") && contains(screen, "2%      1.25")));
  }
}

TEST_CASE_FIXTURE(Scene, "the array is closed on SIGINT and SIGTERM, even while a sensor blocks") {
  machine.block(machine.add_amd_gpu() + "/hwmon/hwmon2/power1_average");
  for (const int signal : {SIGINT, SIGTERM}) {
    Process top({ringside_program(), "top", "-J", "-s", "20", "--root", machine.root()}, environment());
    REQUIRE(
        eventually([&] { return contains(top.out(), "gpu.temperature") && contains(top.out(), "},\n{"); }));
    top.send_signal(signal);
    const Outcome outcome = top.wait();
    CHECK(outcome.exit_code == 0);
    CHECK(jq(outcome.out,
             R"(last | [.engines["Render/3D"].busy, .frequency.actual, has("power"), has("rc6")])") ==
          "[97,2410,false,false]");
  }
}

TEST_CASE_FIXTURE(Scene, "a GPU is listed and chosen, NVIDIA's too, and a wrong choice is explained") {
  machine.add_gpu(0, "i915", "0000:00:02.0", "8086:9A49");
  machine.add_gpu(1, "nvidia", "0000:01:00.0", "10DE:2704");
  CHECK(contains(ringside({"top", "-L", "--root", machine.root()}).out,
                 "1  0000:01:00.0  NVIDIA 10de:2704  nvidia  card1"));
  const auto chosen = [&](const Words& more) {
    Words words{"top", "-J", "-n", "3", "-s", "100", "--root", machine.root()};
    words.insert(words.end(), more.begin(), more.end());
    return jq(ringside(words).out, R"(last | [.ringside.driver, .engines["Render/3D"].busy])");
  };
  CHECK(chosen({}) == R"(["nvidia",83])");
  CHECK(chosen({"-d", "pci:vendor=8086"}) == R"(["i915",null])");
  CHECK(contains(ringside({"top", "-d", "card7", "--root", machine.root()}).err, "no GPU matches \"card7\""));
  CHECK(contains(ringside({"top", "-s", "0"}).err, "from 1 ms"));
}

TEST_CASE_FIXTURE(Scene, "with no GPU, each command says so") {
  for (Words words : {Words{"top"}, {"top", "-J"}, {"top", "-L"}, {"stats", "-s", "job"}, {"doctor"}}) {
    words.insert(words.end(), {"--root", machine.root()});
    const Outcome outcome = ringside(words);
    CHECK(contains(outcome.out + outcome.err, "no GPU found"));
    CHECK(outcome.exit_code == (words[0] == "doctor" ? 0 : 1));
  }
  CHECK(contains(ringside({"top", "--root", home / "nothing"}).err, "is not a folder"));
}

TEST_CASE_FIXTURE(Scene, "--prometheus writes every GPU in base units, as promtool wants it") {
  machine.add_amd_gpu(1);
  machine.write("/proc/meminfo", "MemTotal: 4 kB\nMemAvailable: 1 kB\n");
  record_intel_bundle();
  machine.add_gpu(2, "nvidia", "0000:01:00.0");
  CHECK(ringside({"top", "--prometheus", home / "gpu.prom", "--root", machine.bundle()}).out.empty());
  ringside({"top", "--prometheus", home / "live.prom", "-n", "2", "-s", "50", "--root", machine.root()});
  const std::string metrics = read_file(home / "gpu.prom");
  CHECK(contains(metrics, "ringside_engine_busy_ratio{device=\"0000:00:02.0\",engine=\"render\"} 0.6\n"));
  CHECK(contains(metrics, "ringside_gpu_clock_hertz{device=\"0000:03:00.0\"} 2410000000\n"));
  CHECK(contains(metrics, "ringside_gpu_energy_joules_total{device=\"0000:00:02.0\"} 300\n"));
  CHECK(contains(metrics, "ringside_ram_used_bytes 3072\n"));

  const std::string promtool = test_cache() / "promtool/promtool";
  if (lacks(fs::exists(promtool), "promtool (tests/setup/promtool.sh)")) return;
  for (const char* file : {"gpu.prom", "live.prom"}) {
    const Outcome check = run({"sh", "-c", R"("$0" check metrics <"$1")", promtool, home / file});
    CHECK_MESSAGE(check.exit_code == 0, check.out, check.err);
  }
}

TEST_CASE_FIXTURE(Scene, "the terminal view answers its keys and survives any size and name") {
  if (lacks_program("tmux")) return;
  record_intel_bundle();
  const auto tmux = [&](Words words) {
    words.insert(words.begin(), {"tmux", "-u", "-f", "/dev/null", "-S", home / "tmux"});
    Environment variables = environment();
    variables["LC_ALL"] = "C.UTF-8";
    return run(words, variables);
  };
  const auto shows = [&](std::string_view part, bool wanted = true) {
    return eventually([&] {
      const std::string screen = tmux({"capture-pane", "-p"}).out;
      return !screen.empty() && contains(screen, part) == wanted;
    });
  };
  tmux({"new-session", "-d", "-x", "100", "-y", "30", ringside_program(), "top", "-s", "50", "--root",
        machine.bundle()});
  CHECK(shows("60.0%"));
  CHECK(shows("a\"\\?[2J?=漢"));
  CHECK(shows("sleeper"));
  for (const auto& [key, part, wanted] : {std::tuple("i", "sleeper", false),
                                          {"n", " 75%", true},
                                          {"s", "by total runtime", true},
                                          {"H", "CLIENT", true},
                                          {"m", "local0", true},
                                          {"1", "render", true},
                                          {"h", "quit", true},
                                          {"h", "quit", false}}) {
    tmux({"send-keys", key});
    const std::string_view expected = part;
    const bool as_wanted = shows(part, wanted);
    CHECK_MESSAGE(as_wanted, expected);
  }
  for (const char* size : {"2", "17", "300", "80"}) tmux({"resize-window", "-x", size, "-y", size});
  CHECK(shows("60.0%"));
  tmux({"send-keys", "q"});
  CHECK(eventually([&] { return tmux({"has-session"}).exit_code != 0; }));
  tmux({"kill-server"});
}
