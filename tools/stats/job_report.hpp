#pragma once

#include <array>

#include "capture/json_writer.hpp"
#include "capture/report/statistics.hpp"
#include "tools/stats/jobs.hpp"

namespace ringside::tools {

// Of one GPU, or of all of a job's.
struct JobFigures {
  std::optional<double> energy, most_memory, ecc_corrected, ecc_uncorrected;
  bool energy_is_counted = true;
  std::array<Statistics, 8> ranges;  // in the order of the report
};

struct JobReport {
  Job job;
  std::string state;  // "running", "finished", or "interrupted" if its recorder was killed
  double seconds = 0;
  JobFigures all;
  std::vector<JobFigures> gpus;  // beside job.gpus
};

JobReport report_on(const Job& job);

std::string job_text(const JobReport& report, bool per_gpu);
// Adds its members to an open object.
void add_job_json(JsonWriter& json, const JobReport& report, bool per_gpu);

std::string local_time(double seconds_since_1970);

}  // namespace ringside::tools
