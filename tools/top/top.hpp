#pragma once

#include <cstdint>
#include <string>

namespace ringside::tools {

struct TopRequest {
  bool json = false, csv = false, list = false, list_devices = false;
  bool physical_engines = false, memory_regions = false;
  std::string output, prometheus, device, root;
  std::int64_t period_ms = 1000, count = 0;
};

void run_top(const TopRequest& request);

}  // namespace ringside::tools
