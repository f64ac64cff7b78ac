#pragma once

#include "tools/metrics/samplers.hpp"

namespace ringside::tools {

// Lays samples out as a table, or as one JSON object a line.
class SamplePrinter {
 public:
  // `resolution` is the time between reports.
  SamplePrinter(const counters::OaSelection& selection, bool json, Nanos resolution)
      : selection_(selection), json_(json), resolution_(resolution) {}

  std::string row(const OaSample& sample);  // the first comes with the headings
  std::string range(const OaSample& sample);

 private:
  std::string as_json(const OaSample& sample) const;
  std::string caveat() const;

  const counters::OaSelection& selection_;
  bool json_;
  Nanos resolution_;
  Nanos origin_ = unknown_time;
};

}  // namespace ringside::tools
