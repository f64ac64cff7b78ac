#pragma once

#include "sampler/client_table.hpp"
#include "tools/monitor/monitor.hpp"

// What `top` shows in a terminal, as lines of text.
namespace ringside::tools {

enum class Ink { plain, faint, strong, heading, bar, queued, runnable, running, warning };

struct Span {
  std::string text;
  Ink ink = Ink::plain;
};
using ScreenLine = std::vector<Span>;

struct ScreenOptions {
  ClientView clients;
  bool physical_engines = false;
  bool memory_regions = false;
  bool help = false;
  bool unicode = true;
  int width = 80;
  std::size_t gpu_count = 1;
};

// The terminal cuts off what does not fit.
std::vector<ScreenLine> lay_out(const GpuState& state, const ScreenOptions& options);

}  // namespace ringside::tools
