#pragma once

#include "tools/monitor/monitor.hpp"

namespace ringside::tools {

// For each GPU and the system, every metric's source and value, or why it is missing. It names no process.
std::string report_metrics(const Monitor& monitor);

}  // namespace ringside::tools
