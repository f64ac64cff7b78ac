#pragma once

#include "overlay/hud_options.hpp"
#include "overlay/panels/page.hpp"
#include "sampler/snapshot.hpp"

// Each panel draws part of a snapshot at the page's position, and draws nothing when it has no data.
namespace ringside::overlay {

void draw_headline(Page& page, const Snapshot& snapshot);
void draw_frame_graph(Page& page, const Snapshot& snapshot, float height);
void draw_queues(Page& page, const Snapshot& snapshot);

}  // namespace ringside::overlay
