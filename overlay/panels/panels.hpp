#pragma once

#include "overlay/hud_options.hpp"
#include "overlay/panels/page.hpp"
#include "sampler/snapshot.hpp"

// Each panel draws part of a snapshot at the page's position, and draws nothing when it has no data.
namespace ringside::overlay {

// A whole preset. `work` is what the timeline shows, which is older than the snapshot while frozen.
void draw_preset(Page& page, const Snapshot& snapshot, const RecentWork& work, const HudOptions& options);

void draw_headline(Page& page, const Snapshot& snapshot);
void draw_one_line(Page& page, const Snapshot& snapshot);
void draw_frame_graph(Page& page, const Snapshot& snapshot, float height);
void draw_frame_split(Page& page, const Snapshot& snapshot);

void draw_queues(Page& page, const Snapshot& snapshot, bool with_reasons);
void draw_engines(Page& page, const Snapshot& snapshot);
void draw_timeline(Page& page, const Snapshot& snapshot, const RecentWork& work, const HudOptions& options);
void draw_clients(Page& page, const Snapshot& snapshot, const HudOptions& options);

void draw_sensors(Page& page, const Snapshot& snapshot);
void draw_oa_counters(Page& page, const Snapshot& snapshot);
void draw_all_series(Page& page, const Snapshot& snapshot);

void draw_hitches(Page& page, const Snapshot& snapshot, std::size_t most);
void draw_status(Page& page, const Snapshot& snapshot);

// With several GPUs, the panels that do not name a device show only the game's.
inline bool is_games_gpu(const Snapshot& snapshot, std::string_view device) {
  return snapshot.subject.gpu_id.empty() || device.empty() || device == snapshot.subject.gpu_id;
}

}  // namespace ringside::overlay
