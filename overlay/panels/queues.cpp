#include <algorithm>

#include "overlay/panels/load_table.hpp"
#include "overlay/panels/panels.hpp"

namespace ringside::overlay {
namespace {

constexpr std::size_t most_queues = 10;

void draw_reasons(Page& page, const QueueLoad& load) {
  const QueueInfo& queue = load.queue;
  if (!queue.no_busy_reason.empty()) page.paragraph(queue.no_busy_reason, palette::faint, 2);
  if (!queue.no_depths_reason.empty() && queue.no_depths_reason != queue.no_busy_reason) {
    page.paragraph(queue.no_depths_reason, palette::faint, 2);
  }
}

}  // namespace

void draw_queues(Page& page, const Snapshot& snapshot, bool with_reasons) {
  if (snapshot.queues.empty()) return;
  draw_load_titles(page, page.heading("THIS GAME"));
  double coverage = 1;
  for (std::size_t i = 0; i < std::min(snapshot.queues.size(), most_queues); ++i) {
    const QueueLoad& load = snapshot.queues[i];
    draw_load_row(page, {load.queue.name, load.busy_percent, load.queued, load.runnable, load.running});
    // A row of dashes would puzzle anyone, so it is explained in every preset.
    if (with_reasons || !load.busy_percent || !load.queued) draw_reasons(page, load);
    if (load.busy_percent) coverage = std::min(coverage, load.coverage.value_or(1));
  }
  const auto note = [&](const std::string& words) {
    page.canvas.write(page.x, page.take(line_height - 3) - 2, words, palette::faint, Font::small);
  };
  if (snapshot.queues.size() > most_queues)
    note(std::to_string(snapshot.queues.size() - most_queues) + " more queues");
  if (coverage < 0.95) note("sampled: " + fixed(coverage * 100, 0, "% of submissions measured"));
}

}  // namespace ringside::overlay
