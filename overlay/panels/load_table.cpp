#include "overlay/panels/load_table.hpp"

namespace ringside::overlay {
namespace {

// From the page's right edge to each column's.
constexpr float busy_edge = 148, queued_edge = 104, runnable_edge = 48, running_edge = 0;
constexpr float name_width = 82;

// A depth of nothing is dimmed, so that the eye goes to where the work is.
float write_depth(Page& page, float edge, float top, std::optional<double> depth, Colour colour) {
  return page.canvas.write_right(page.right() - edge, top,
                                 fixed(depth, depth < 9.995   ? 2
                                              : depth < 99.95 ? 1
                                                              : 0),
                                 depth >= 0.005 ? colour : palette::faint);
}

}  // namespace

void draw_load_titles(Page& page, float top) {
  page.canvas.write_right(page.right() - busy_edge, top, "busy", palette::label, Font::small);
  page.canvas.write_right(page.right() - queued_edge, top, "queued", palette::queued, Font::small);
  page.canvas.write_right(page.right() - runnable_edge, top, "runnable", palette::runnable, Font::small);
  page.canvas.write_right(page.right() - running_edge, top, "running", palette::running, Font::small);
}

void draw_load_row(Page& page, const LoadRow& row) {
  Canvas& canvas = page.canvas;
  const float top = page.take();
  canvas.write(page.x, top, keep_start(row.name, cells_in(name_width)), palette::text);
  draw_bar(canvas, {page.x + name_width, top + 5, page.width - name_width - busy_edge - 32, 8},
           row.busy_percent);
  canvas.write_right(page.right() - busy_edge, top, fixed(row.busy_percent, 0, "%"), palette::text);

  const auto write_sum = [&](float edge, double sum, std::string_view label) {
    canvas.write_right(write_depth(page, edge, top, sum, palette::text) - 6, top, label, palette::label,
                       Font::small);
  };
  if (row.in_flight && !row.running) return write_sum(running_edge, *row.in_flight, "all three");
  if (row.waiting && !row.runnable) {
    write_sum(runnable_edge, *row.waiting, "both");
  } else {
    write_depth(page, queued_edge, top, row.queued, palette::queued);
    write_depth(page, runnable_edge, top, row.runnable, palette::runnable);
  }
  write_depth(page, running_edge, top, row.running, palette::running);
}

}  // namespace ringside::overlay
