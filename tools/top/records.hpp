#pragma once

#include <memory>

#include "tools/monitor/monitor.hpp"

// `top`'s output for programs, in intel_gpu_top's forms.
namespace ringside::tools {

struct RecordOptions {
  bool physical_engines = false;
  bool memory_regions = false;  // the driver's own, instead of "system" and "local"
};

// Each call returns the text to append.
class RecordFormat {
 public:
  virtual ~RecordFormat() = default;

  virtual std::string record(const GpuState& state) = 0;
  virtual std::string finish() { return {}; }
};

std::unique_ptr<RecordFormat> json_format(RecordOptions options);
std::unique_ptr<RecordFormat> csv_format(RecordOptions options);
std::unique_ptr<RecordFormat> list_format(RecordOptions options);

// For node_exporter's textfile collector.
std::string prometheus_text(const std::vector<GpuState>& gpus);

// Sums a client's regions into "system" and "local".
std::vector<Client::Memory> system_and_local(const std::vector<Client::Memory>& regions);

}  // namespace ringside::tools
