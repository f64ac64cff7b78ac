#pragma once

#include "sampler/base/clock.hpp"
#include "tools/stats/jobs.hpp"

namespace ringside::tools {

// Creates the job and leaves a process behind that records it until it is stopped. Returns once the first
// reading is on disk. The caller must have no other thread.
void start_job(Job job, const std::string& root, Nanos period);

}  // namespace ringside::tools
