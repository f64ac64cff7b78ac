#include <doctest/doctest.h>

#include "sampler/base/text.hpp"
#include "tests/fake_gpu/machine.hpp"
#include "tests/fake_gpu/queries.hpp"
#include "tests/support/skip.hpp"
#include "tools/counters/oa/recording.hpp"

namespace ringside::test {
namespace {

using namespace counters;

// Its clock runs at 1 GHz.
class Recording {
 public:
  explicit Recording(std::uint32_t device = 0x1912, std::uint64_t stored_hz = 12'000'000,
                     bool correlated = true) {
    OaFacts facts = assumed_facts(device);
    facts.timestamp_hz = stored_hz;
    bytes_ = recording_header(facts, OaCatalogue(facts).set("RenderBasic"));
    append_correlation(bytes_, facts.driver, {1'000'000'000, 0});
    if (correlated) correlate();
  }

  void correlate() { append_correlation(bytes_, OaDriver::i915, {2'000'000'000, 12'000'000}); }

  // Every counter begins just short of wrapping.
  Recording& report(std::uint32_t ticks, std::uint32_t clocks, std::uint64_t busy) {
    std::uint32_t words[64] = {1 << 19, ticks - 5000, 9, clocks - 400'000};
    const std::uint64_t a0 = busy - 100'000;
    words[4] = static_cast<std::uint32_t>(a0);
    words[40] = a0 >> 32 & 0xff;
    return record(RecordHeader::report, bytes_of(words));
  }
  Recording& record(std::uint32_t type, Bytes payload = {}) {
    append_record(bytes_, type, payload);
    return *this;
  }

  Outcome read(std::size_t cut = 0) const {
    const TempFolder folder;
    write_file(folder / "oa.record", {reinterpret_cast<const char*>(bytes_.data()), bytes_.size() - cut});
    return run({ringside_program(), "report", folder / "oa.record", "--json"});
  }
  std::string summary() const {
    return query(read().out, ".oa.metrics | [.GpuTime, .GpuCoreClocks, .GpuBusy]");
  }

 private:
  std::vector<std::uint8_t> bytes_;
};

// The reader's blocks: the whole recording, then each pair of reports.
std::vector<std::map<std::string, double>> expected_values(const fs::path& file) {
  std::vector<std::map<std::string, double>> blocks;
  const std::string content = read_file(file);
  for (const auto line : split(content, '\n')) {
    if (line.starts_with("hw_id=") || line.starts_with(" report")) blocks.emplace_back();
    const auto sides = split(line, ':');
    if (line.starts_with("   "))
      blocks.back()[std::string(trim(sides[0]))] = std::stod(std::string(sides[1]));
  }
  for (auto& block : blocks) block.erase("COMMAND_PARSER_COMPUTE_ENGINE_BUSY");
  return blocks;
}

TEST_CASE("every sample recording gives what IGT's reader printed") {
  if (lacks_samples() || lacks_i915_library()) return;
  for (const std::string name : {"i915-sklgt2", "i915-dg2", "xe-tglgt2", "xe-lnl", "xe-bmg"}) {
    CAPTURE(name);
    const bool is_xe = name.starts_with("xe");
    if (is_xe && lacks_debian_13()) continue;
    const Words command{ringside_program(), "report", samples() / "oa/synthetic" / (name + ".record"),
                        "--json"};
    const std::string json = run(is_xe ? on_debian_13(command) : command).out;
    CHECK(query(json, "[.oa.set, .duration_s]") == R"(["RenderBasic",0.003])");
    const std::string values = query(json, R"jq(.oa.metrics | to_entries[] | "\(.key) \(.value)")jq");
    auto expected = expected_values(samples() / "oa/synthetic" / (name + ".expected.txt")).at(0);
    REQUIRE(split(values, '\n').size() == expected.size());
    for (const auto line : split(values, '\n')) {
      const auto sides = split(line, ' ');
      CHECK_MESSAGE(std::abs(std::stod(std::string(sides[1])) - expected[std::string(sides[0])]) < 1e-6,
                    line);
    }
  }
}

TEST_CASE("each pair of reports in the i915 samples does too") {
  if (lacks_samples() || lacks_i915_library()) return;
  for (const std::string name : {"i915-sklgt2", "i915-dg2"}) {
    const std::string file = read_file(samples() / "oa/synthetic" / (name + ".record"));
    auto expected = expected_values(samples() / "oa/synthetic" / (name + ".expected.txt"));
    const Bytes bytes(reinterpret_cast<const std::uint8_t*>(file.data()), file.size());
    const OaSelection selection = recorded_metrics(parse_oa_recording(bytes));
    std::size_t pair = 0;
    OaReplay replay(selection, [&](Nanos, const OaStep& step) {
      CHECK(describe_reasons(step.reasons) == "timer");
      if (step.counts.empty()) return;
      auto& values = expected.at(++pair);
      for (const OaChoice& choice : selection.choices) {
        CHECK(std::abs(selection.value(choice, step.counts) - values[std::string(choice.name)]) < 1e-6);
      }
    });
    replay.add(bytes);
    CHECK(pair == 3);
  }
}

TEST_CASE("counts are added up across wraps before a share is taken") {
  if (lacks_i915_library()) return;
  // 1 ms fully busy and 3 ms idle are 25%, not the mean of 100% and 0%.
  CHECK(Recording()
            .report(0, 0, 0)
            .report(12'000, 1'000'000, 1'000'000)
            .report(48'000, 4'000'000, 1'000'000)
            .summary() == "[4000000,4000000,25]");
}

TEST_CASE("a short loss is bridged, and an overflow or a long loss is left out") {
  if (lacks_i915_library()) return;
  const auto with_gap = [](RecordHeader::Type loss, std::uint32_t milliseconds) {
    Recording recording;
    recording.report(0, 0, 0).report(12'000, 1'000'000, 500'000).record(loss);
    recording.report(12'000 * (1 + milliseconds), 1'000'000 * (1 + milliseconds), 500'000);
    return recording.report(12'000 * (2 + milliseconds), 1'000'000 * (2 + milliseconds), 1'000'000);
  };
  CHECK(with_gap(RecordHeader::report_lost, 2).summary() == "[4000000,4000000,25]");
  CHECK(with_gap(RecordHeader::report_lost, 500).summary() == "[2000000,2000000,50]");
  CHECK(with_gap(RecordHeader::buffer_lost, 2).summary() == "[2000000,2000000,50]");
  CHECK(contains(with_gap(RecordHeader::buffer_lost, 2).read().out, "Reports were lost 1 time"));
}

TEST_CASE("DG2's time is right across a wrap, whichever frequency the recorder stored") {
  if (lacks_i915_library()) return;
  for (const std::uint64_t stored_hz : {12'000'000, 24'000'000}) {
    Recording recording(0x56a0, stored_hz);
    recording.report(0, 0, 0).report(24'001, 1'000'000, 500'000).report(48'000, 2'000'000, 1'000'000);
    CHECK(recording.summary() == "[2000000,2000000,50]");
  }
}

TEST_CASE("a long recording is read in parts, wherever its second correlation comes") {
  if (lacks_i915_library()) return;
  Recording recording(0x56a0, 24'000'000, false);
  for (std::uint32_t i = 0; i <= 16'000; ++i) {
    recording.report(24'000 * i, 1'000'000 * i, std::uint64_t{500'000} * i);
    if (i == 6000) recording.correlate();
  }
  CHECK(query(recording.read().out, "[.cut_off, .duration_s, .oa.metrics.GpuCoreClocks]") ==
        "[false,16,16000000000]");
  CHECK(query(recording.read(10).out, "[.cut_off, .duration_s]") == "[true,15.999]");
}

TEST_CASE("a damaged recording is read as far as it goes, or refused with the cause") {
  if (lacks_i915_library()) return;
  Recording recording;
  CHECK(contains(recording.read().err, "fewer than two OA reports"));
  CHECK(contains(recording.read(100).err, "does not describe its GPU"));
  recording.report(0, 0, 0).report(12'000, 1'000'000, 500'000).report(24'000, 2'000'000, 500'000);
  CHECK(query(recording.read(10).out, "[.cut_off, .oa.metrics.GpuBusy]") == "[true,50]");
  CHECK(contains(recording.record(RecordHeader::report, bytes_of(0.0)).read().err, "has 8 bytes"));
}

}  // namespace
}  // namespace ringside::test
