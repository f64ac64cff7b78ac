// Links: ringside_tools
#include <stdexcept>

#include "tools/stats/job_report.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ringside::tools;
  try {
    const Job job = parse_job_record({reinterpret_cast<const char*>(data), size});
    job_text({.job = job, .gpus = std::vector<JobFigures>(job.gpus.size())}, true);
  } catch (const std::runtime_error&) {
    return 0;
  }
  return 0;
}
