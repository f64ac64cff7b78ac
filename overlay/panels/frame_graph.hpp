#pragma once

#include <span>

#include "overlay/canvas.hpp"
#include "sampler/snapshot.hpp"

namespace ringside::overlay {

// Frame times over GPU times, for any stretch of time.
struct Graph {
  std::span<const FrameGraph::Column> columns;
  Nanos begin = 0;
  double column_time = 0;  // in nanoseconds
  std::span<const Hitch> hitches;
};

void draw_graph(Canvas& canvas, const Rect& area, const Graph& graph);

}  // namespace ringside::overlay
