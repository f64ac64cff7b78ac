#pragma once

#include "overlay/panels/page.hpp"

// The table that the game's queues and the GPU's engines share.
namespace ringside::overlay {

struct LoadRow {
  std::string_view name;
  std::optional<double> busy_percent, queued, runnable, running;
  std::optional<double> waiting,
      in_flight;  // sums of the first two or all three, when they cannot be told apart
};

void draw_load_titles(Page& page, float top);
void draw_load_row(Page& page, const LoadRow& row);

}  // namespace ringside::overlay
