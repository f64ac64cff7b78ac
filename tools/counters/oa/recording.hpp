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
  Bytes records;  // all whole ones
  bool cut_off = false;
};

// Needs no metric library. Throws, naming what is wrong.
OaRecording parse_oa_recording(Bytes file);

// Chooses every metric of the recorded set.
OaSelection recorded_metrics(const OaRecording& recording);

// Calls `visit` with each report and its time since the first.
void replay(const OaRecording& recording, const OaSelection& selection,
            const std::function<void(Nanos, const OaStep&)>& visit);

}  // namespace ringside::counters
