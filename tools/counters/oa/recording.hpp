#pragma once

#include <functional>
#include <string>

#include "sampler/base/clock.hpp"
#include "tools/counters/oa/reports.hpp"
#include "tools/counters/oa/selection.hpp"

// The file format of i915-perf-recorder and xe-perf-recorder.
namespace ringside::counters {

// The CPU's clock and the command streamer's at one moment.
struct Correlation {
  std::uint64_t cpu_time = 0, gpu_ticks = 0;
};

std::vector<std::uint8_t> recording_header(const OaFacts& facts, const OaSet& set);
void append_correlation(std::vector<std::uint8_t>& out, OaDriver driver, const Correlation& correlation);

bool is_oa_recording(Bytes start);

struct OaRecording {
  OaFacts facts;
  std::string set, guid;
  std::vector<Correlation> correlations;
};

// From a file or its first part, and from each later part. They need no metric library, and throw, naming
// what is wrong.
OaRecording parse_oa_recording(Bytes start);
void continue_oa_recording(OaRecording& recording, Bytes records);

// Chooses every metric of the recorded set.
OaSelection recorded_metrics(const OaRecording& recording);

class OaReplay {
 public:
  using Visitor = std::function<void(Nanos, const OaStep&)>;

  // `visit` is called with each report and its time since the first.
  OaReplay(const OaSelection& selection, Visitor visit);

  void add(Bytes records);

 private:
  Visitor visit_;
  OaDecoder decoder_;
  double tick_;
  std::optional<std::uint32_t> previous_;
  std::uint64_t ticks_ = 0;
};

}  // namespace ringside::counters
