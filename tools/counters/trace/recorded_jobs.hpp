#pragma once

#include "sampler/records.hpp"
#include "sampler/span.hpp"
#include "tools/counters/trace/events.hpp"
#include "tools/counters/trace/rings.hpp"

namespace ringside::counters {

// The jobs that one family of events tells of.
struct Jobs {
  Detail detail = Detail::full;
  std::vector<Ring> rings;
  std::vector<Submission> finished;
  std::vector<Span> gaps;  // in which events were lost
};

// Reads a trace-cmd .dat file. Throws with the cause.
std::vector<Jobs> recorded_jobs(const std::string& path);

}  // namespace ringside::counters
