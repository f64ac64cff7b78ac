#pragma once

#include "tools/monitor/monitor.hpp"

namespace ringside::tools {

// One number of an intel_gpu_top record.
struct RecordField {
  std::string group, key;  // in JSON; an engine's group is its name
  std::string_view unit;
  std::string heading, column;  // in CSV
  Metric metric;
  std::string instance;
  double factor = 1;

  std::optional<double> value(const GpuState& state) const;
};

// Those that have a value.
std::vector<RecordField> counter_fields(const GpuState& state, bool per_gt);
// Those too that have none yet, as an engine has until its first client comes.
std::vector<RecordField> engine_fields(const GpuState& state, bool physical);

}  // namespace ringside::tools
