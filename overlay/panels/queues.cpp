#include "overlay/panels/panels.hpp"

namespace ringside::overlay {

void draw_queues(Page& page, const Snapshot& snapshot) {
  if (snapshot.queues.empty()) return;
  page.heading("THIS GAME");
  for (const QueueLoad& load : snapshot.queues) {
    page.pair(load.queue.name, fixed(load.busy_percent, 0, "%  ") + fixed(load.queued, 2, "  ") +
                                   fixed(load.runnable, 2, "  ") + fixed(load.running, 2));
  }
}

}  // namespace ringside::overlay
