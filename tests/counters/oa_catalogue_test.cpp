#include <doctest/doctest.h>

#include <random>
#include <set>

#include "sampler/base/text.hpp"
#include "tests/fake_gpu/machine.hpp"
#include "tests/fake_gpu/queries.hpp"
#include "tests/support/skip.hpp"
#include "tools/counters/oa/selection.hpp"

namespace ringside::test {
namespace {

using namespace counters;

Words list(const std::string& device) {
  return {ringside_program(), "metrics", "list", "--device", device, "--set", "renderbasic", "--json"};
}

// Under Intel's names, of which one differs from IGT's.
std::set<std::string> listed_names(const Words& command) {
  const std::string names = query(
      run(command).out, R"(.groups[0].sets[0].metrics[] | if .unit == "Hz" then .aliases[0] else .name end)");
  const auto lines = split(names, '\n');
  return {lines.begin(), lines.end()};
}

std::set<std::string> intel_names(const std::string& chip) {
  std::set<std::string> names;
  const std::string table = read_file(samples() / "oa/catalogues" / text("metric_info_{}.tsv", chip));
  for (const auto line : split(table, '\n')) {
    if (line.starts_with("RenderBasic\t")) names.emplace(split(line, '\t')[1]);
  }
  return names;
}

std::shared_ptr<OaCatalogue> catalogue_of(std::uint32_t id) {
  return std::make_shared<OaCatalogue>(assumed_facts(id));
}

TEST_CASE("an absent Skylake GT2 lists 52 RenderBasic metrics, each described") {
  if (lacks_i915_library()) return;
  for (const char* id : {"0x1912", "1912", "8086:1912"}) {
    const std::string json = run(list(id)).out;
    CHECK(query(json, "[.groups[0].sets[0].metrics[] | select(.description != \"\")] | length") == "52");
    CHECK(query(json, ".device | [.present, .eus, .max_clock_mhz]") == "[false,24,null]");
  }
  const std::string page = run({ringside_program(), "metrics", "list", "--device", "0x1912"}).out;
  CHECK(contains(page, "RenderBasic: Render Metrics Basic set (52 metrics)"));
  CHECK(contains(page, "24 EUs (assumed)"));
}

TEST_CASE("RenderBasic agrees with Intel's catalogues, in both layouts of the library") {
  if (lacks_samples() || lacks_i915_library()) return;
  for (const auto& [id, chip] : {std::pair{"1912", "SKL_GT2"}, {"9a49", "TGL_GT2"}, {"56a0", "ACM_GT3"}}) {
    CHECK(listed_names(list(id)) == intel_names(chip));
    if (!lacks_debian_13()) CHECK(listed_names(on_debian_13(list(id))) == intel_names(chip));
  }
}

TEST_CASE("Xe2 is listed by libxe_oa, without its faulty metric and not under a later chip's id") {
  if (lacks_debian_13()) return;
  const auto names = listed_names(on_debian_13(list("e20b")));
  CHECK(names.size() == 68);
  CHECK(!names.contains("COMMAND_PARSER_COMPUTE_ENGINE_BUSY"));
  CHECK(run(on_debian_13(list("b080"))).exit_code == 1);
}

TEST_CASE("media sets form a group of their own") {
  if (lacks_debian_13()) return;
  const Outcome listed =
      run(on_debian_13({ringside_program(), "metrics", "list", "--device", "7d55", "--sets", "--json"}));
  CHECK(query(listed.out, "[.groups[].name]") == R"(["OA","OAM0"])");
}

TEST_CASE("unknown devices, sets and metrics are named, with what to try") {
  if (lacks_i915_library()) return;
  CHECK(contains(run(list("0x1234")).err, "no metrics for device 0x1234"));
  CHECK(contains(run(list("skylake")).err, "not the PCI id"));
  const Words typo{"EuActiv"};
  CHECK_THROWS_WITH(select_metrics(catalogue_of(0x1912), "RenderBasik", {}),
                    doctest::Contains("try RenderBasic"));
  CHECK_THROWS_WITH(select_metrics(catalogue_of(0x1912), "RenderBasic", typo),
                    doctest::Contains("try EuActive"));
}

TEST_CASE("Intel's names work on a generation that renamed them") {
  if (lacks_i915_library()) return;
  const Words names{"euactive", "AvgGpuCoreFrequencyMHz", "Sampler0Busy"};
  const OaSelection selection = select_metrics(catalogue_of(0x56a0), "RenderBasic", names);
  CHECK(selection.choices[0].name == "EuActive");
  CHECK(selection.choices[0].metric->name == "XveActive");
  CHECK(selection.choices[2].metric->name == "Sampler00Busy");
  OaCounts counts{{12'000, 1'500'000}};  // a millisecond
  CHECK(selection.value(selection.choices[1], counts) == doctest::Approx(1500));
}

TEST_CASE("a sample of ten hours does not overflow the equations") {
  if (lacks_i915_library()) return;
  const Words names{"GpuTime", "AvgGpuCoreFrequency", "GpuBusy"};
  const OaSelection selection = select_metrics(catalogue_of(0x1912), "RenderBasic", names);
  const OaCounts counts{{36'000 * 12'000'000ULL, 36'000 * 1'100'000'000ULL, 9'000 * 1'100'000'000ULL}};
  CHECK(selection.value(selection.choices[0], counts) == doctest::Approx(36'000e9));
  CHECK(selection.value(selection.choices[1], counts) == doctest::Approx(1.1e9));
  CHECK(selection.value(selection.choices[2], counts) == doctest::Approx(25));
}

TEST_CASE("the layout probe tells the two known layouts apart and refuses any other") {
  const int set = 0;
  for (const std::size_t size : {80, 96, 88, 104}) {
    std::vector<const void*> counters(32);
    counters[0] = counters[size / sizeof(void*)] = &set;
    if (size == 80 || size == 96) {
      CHECK(probe_layout(&set, counters.data()).size == size);
    } else {
      CHECK_THROWS_WITH(probe_layout(&set, counters.data()), doctest::Contains("unknown layout"));
    }
  }
}

TEST_CASE("no topology that passes the check makes the library abort") {
  if (lacks_i915_library()) return;
  std::mt19937 random(5);
  int accepted = 0, refused = 0;
  for (int round = 0; round < 600; ++round) {
    OaFacts facts = assumed_facts(round % 2 == 0 ? 0x1912 : 0x9a49);
    facts.topology.resize(128, 0xff);
    for (int change = 0; change < 2; ++change) facts.topology[random() % 10 * 2] = random() % 20;
    try {
      accepted += OaCatalogue(facts).sets().empty() ? 0 : 1;
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  CHECK(accepted > 50);
  CHECK(refused > 50);
}

}  // namespace
}  // namespace ringside::test
