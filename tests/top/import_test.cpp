#include <map>

#include "sampler/base/text.hpp"
#include "tests/support/skip.hpp"
#include "tests/top/scene.hpp"
#include "tools/reading/read_file.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

struct Imported {
  explicit Imported(const fs::path& path) {
    info = tools::read_file(
        path, {.add = [this](const Batch& batch) {
          for (const Reading& reading : batch.readings) {
            if (reading.value)
              values[std::string(trim(reading.series->name + " " + reading.series->instance))].push_back(
                  *reading.value);
          }
          if (!batch.client_lists.empty()) clients = batch.client_lists.back().clients;
          end = batch.time;
        }});
  }

  FileInfo info;
  std::map<std::string, std::vector<double>> values;
  std::vector<Client> clients;
  Nanos end = 0;
};
using Values = std::vector<double>;

Imported imported(std::string_view content) {
  const TempFolder folder;
  write_file(folder / "log", content);
  return Imported(folder / "log");
}

std::string record(int period_ms, int busy, std::string_view name = "mpv") {
  return text(R"({{"period": {{"duration": {}}}, "engines": {{"Video/1": {{"busy": {}}}}},
"clients": {{"7": {{"name": "{}",
"pid": "9", "memory": {{"local": {{"resident": "4096"}}}}, "engine-classes": {{"Video": {{"busy": "159.5"}}}}}}}}}})",
              period_ms, busy, name);
}

}  // namespace

TEST_CASE("brackets and commas between records are optional, and a file may end anywhere") {
  const std::string first = record(500, 10), later = record(500, 20, "a}\\\"{");
  for (const std::string& content :
       {first + later, text("[{},\n{}]", first, later), text("\xef\xbb\xbf[\r\n{}\r\n{},", first, later),
        text("$ intel_gpu_top -J\n{}{}", first, later)}) {
    const Imported file = imported(content);
    CHECK(file.values.at("engine.busy video/1") == Values{10, 20});
    CHECK(file.end == second);
    CHECK(!file.info.cut_off);
    CHECK(file.clients.at(0).name == "a}\"{");
    CHECK(file.clients.at(0).engines.at(0).busy_percent == 159.5);
    CHECK(file.clients.at(0).memory.at(0).resident == 4096);
  }
  for (std::size_t size = 1; size < later.size(); ++size) {
    const Imported file = imported(first + later.substr(0, size));
    REQUIRE(file.info.cut_off);
    REQUIRE(file.values.at("engine.busy video/1") ==
            (size > later.find("20}") + 2 ? Values{10, 20} : Values{10}));
  }
}

TEST_CASE("the short first record is left out, a stray quote costs only clients, and damage is named") {
  CHECK(imported(record(20, 0) + record(1000, 50) + record(1000, 70)).values.at("engine.busy video/1") ==
        Values{50, 70});
  const Imported quoted = imported(record(1000, 1, "it\"s") + record(1000, 2));
  CHECK(quoted.values.at("engine.busy video/1") == Values{1, 2});
  CHECK(contains(quoted.info.notes.at(0), "not valid JSON"));
  CHECK_THROWS_WITH(imported(record(1000, 1) + R"({"period": 5})"),
                    doctest::Contains("record 2 has no period"));
}

TEST_CASE_FIXTURE(Scene, "report reads intel_gpu_top from a pipe") {
  write_file(home / "log", record(1000, 10) + record(1000, 30));
  const Outcome report =
      run({"sh", "-c", R"(cat "$1" | "$0" report - --json)", ringside_program(), home / "log"});
  CHECK(jq(report.out, "[.duration_s, .fps.mean]") == "[2,null]");
}

TEST_CASE("every published intel_gpu_top sample") {
  if (lacks_samples()) return;
  const auto sample = [](const char* name) { return Imported(samples() / "intel_gpu_top" / name); };
  const Imported oldest = sample("igt-v1.17.txt");
  CHECK(oldest.values.at("engine.busy render/0") == Values{2, 2});
  CHECK(oldest.values.at("ram.reads").at(1) == 1084.032444 * (1 << 20));
  for (const char* name : {"igt-v1.18.txt", "igt-v1.18-comma.txt"}) {
    const Imported file = sample(name);
    CHECK(file.values.at("engine.busy video-enhance") == Values{4, 4});
    CHECK(file.values.at("cpu.power") == Values{36.407762, 36.407762});
    CHECK(file.values.size() == 20);
    CHECK(file.clients.at(0).pid == 87657);
    CHECK(file.clients.at(0).engines.at(2).busy_percent == 20.849516);
  }
  const Imported cut = sample("meteorlake-physical-truncated.txt");
  CHECK(cut.info.cut_off);
  CHECK(cut.values.at("gpu.rc6 gt1") == Values{100});
  CHECK(cut.values.at("gpu.interrupts") == Values{38.409778});
  CHECK(cut.values.at("engine.sema render/0") == Values{0});

  // Every column of a CSV file becomes a series.
  for (const char* name : {"dg2.csv", "dg2-physical.csv", "meteorlake.csv", "meteorlake-physical.csv"}) {
    const std::string content = read_file(samples() / "intel_gpu_top" / name);
    CHECK(sample(name).values.size() == split(split(content, '\n')[0], ',').size());
  }
  CHECK(sample("dg2.csv").values.at("gpu.interrupts") == Values{197.280107, 149.410773, 0});
  CHECK(sample("dg2-physical.csv").values.at("ram.writes").at(0) == 60.574177 * (1 << 20));
  CHECK(sample("meteorlake.csv").values.at("cpu.power").at(2) == 4.988727);
  CHECK(sample("meteorlake-physical.csv").values.at("gpu.rc6 gt1").at(0) == 99.997810);
}
