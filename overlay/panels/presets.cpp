#include "overlay/panels/panels.hpp"

namespace ringside::overlay {
namespace {

void draw_default(Page& page, const Snapshot& snapshot) {
  draw_headline(page, snapshot);
  draw_frame_graph(page, snapshot, 44);
  draw_queues(page, snapshot, false);
  draw_engines(page, snapshot);
  draw_sensors(page, snapshot);
  draw_hitches(page, snapshot, 1);
  draw_status(page, snapshot);
  draw_oa_counters(page, snapshot);
}

void draw_detailed(Page& page, const Snapshot& snapshot, const HudOptions& options) {
  draw_headline(page, snapshot);
  draw_frame_graph(page, snapshot, 60);
  draw_frame_split(page, snapshot);
  draw_queues(page, snapshot, true);
  draw_engines(page, snapshot);
  draw_hitches(page, snapshot, 3);
  draw_status(page, snapshot);
  draw_clients(page, snapshot, options);
  draw_all_series(page, snapshot);
  draw_oa_counters(page, snapshot);
}

}  // namespace

void draw_preset(Page& page, const Snapshot& snapshot, const RecentWork& work, const HudOptions& options) {
  switch (options.preset) {
    case Preset::standard:
      return draw_default(page, snapshot);
    case Preset::detailed:
      return draw_detailed(page, snapshot, options);
    case Preset::timeline:
      page.width = 1.5F * panel_width;
      draw_headline(page, snapshot);
      draw_frame_graph(page, snapshot, 36);
      draw_timeline(page, snapshot, work, options);
      draw_queues(page, snapshot, false);
      return draw_status(page, snapshot);
    case Preset::minimal:
      page.width = 0.75F * panel_width;
      draw_one_line(page, snapshot);
      return draw_status(page, snapshot);
  }
}

}  // namespace ringside::overlay
