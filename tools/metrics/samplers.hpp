#pragma once

#include "tools/counters/oa/stream.hpp"

namespace ringside::tools {

// The chosen metrics from one boundary to the next.
struct OaSample {
  Nanos begin = 0, end = 0;
  std::vector<double> values;  // empty if there are none
  std::string why_absent;
  // The service passes none of these on. The first two are the last report's.
  std::string reason;
  std::optional<std::uint32_t> context;
  std::optional<bool> overrun;
};

class OaSampler {
 public:
  virtual ~OaSampler() = default;

  virtual void add_boundary(Nanos time) = 0;  // in order, and before reports past it have been collected
  virtual void collect(std::vector<OaSample>& out) = 0;
  virtual bool is_running() const = 0;  // reports have begun to come
  virtual void finish() {}
};

// With `every_report` each report is a boundary. `record` is given a recording, piece by piece.
std::unique_ptr<OaSampler> sample_directly(const Gpu& gpu, const counters::OaSelection& selection,
                                           bool every_report, std::function<void(counters::Bytes)> record);
std::unique_ptr<OaSampler> sample_through_service(const Gpu& gpu, const counters::OaSelection& selection,
                                                  std::vector<std::string> names);

}  // namespace ringside::tools
