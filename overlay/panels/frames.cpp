#include <algorithm>
#include <cmath>

#include "overlay/panels/panels.hpp"

namespace ringside::overlay {
namespace {

std::optional<double> milliseconds(Nanos time) {
  return known(time) ? std::optional(to_milliseconds(time)) : std::nullopt;
}

// At most four characters, so that the unit beside it stays in place.
std::string short_milliseconds(Nanos time) {
  return fixed(milliseconds(time), time < 995 * microsecond ? 2 : time < 99'950 * microsecond ? 1 : 0);
}

std::string fps_text(std::optional<double> fps) { return fixed(fps, fps < 9.95 ? 1 : 0); }

void draw_verdict(Canvas& canvas, float right, float top, const Snapshot& snapshot) {
  const bool stalled = known(snapshot.frames.stalled_for);
  const std::string_view words = stalled ? "No frames" : verdict_text(snapshot.verdict.bound_by);
  if (words.empty()) return;
  const float width = canvas.width_of(words) + 12;
  canvas.fill({right - width, top, width, line_height + 1},
              stalled ? palette::alarm : colour_of(snapshot.verdict.bound_by));
  canvas.write_right(right - 6, top, words, palette::background);
}

// The top of the graph. It follows the usual frames in coarse steps, so that it seldom moves and one long
// frame does not flatten the others: that frame reaches the top, and its time is written beside it.
float graph_ceiling(const FrameGraph& graph) {
  std::array<float, FrameGraph::columns> times{};
  std::size_t count = 0;
  for (const FrameGraph::Column& column : graph.worst) {
    if (column.frame_ms > 0) times[count++] = column.frame_ms;
  }
  const auto usual = times.begin() + count * 3 / 4;
  std::nth_element(times.begin(), usual, times.begin() + count);
  float ceiling = 1.25F;
  while (ceiling < *usual * 1.5F && ceiling < 5000) ceiling *= 2;
  return ceiling;
}

}  // namespace

void draw_headline(Page& page, const Snapshot& snapshot) {
  Canvas& canvas = page.canvas;
  const FrameStats& frames = snapshot.frames;
  const float top = page.take(30), base = top + 10;
  const std::string fps = fps_text(frames.fps);
  const float digits_end = page.x + canvas.width_of(fps.size() > 3 ? fps : "000", Font::large);
  canvas.write_right(digits_end, base, fps, palette::text, Font::large);
  const float x = canvas.write(digits_end + 4, base, "fps", palette::label, Font::small) + 12;

  const bool stalled = known(frames.stalled_for);
  canvas.write_right(
      x + 4 * cell_width, top - 2,
      stalled ? fixed(to_seconds(frames.stalled_for), 0) : short_milliseconds(frames.frame_time),
      palette::text);
  canvas.write(x + 4 * cell_width + 5, top - 2, stalled ? "s ago" : "ms", palette::label, Font::small);
  canvas.write_right(x + 4 * cell_width, base + 1, fps_text(frames.low_fps), palette::text);
  canvas.write(x + 4 * cell_width + 5, base + 1, "1% low", palette::label, Font::small);
  draw_verdict(canvas, page.right(), top + 5, snapshot);
}

void draw_frame_graph(Page& page, const Snapshot& snapshot, float height) {
  Canvas& canvas = page.canvas;
  const FrameGraph& graph = snapshot.graph;
  const Rect area{page.x, page.take(height), page.width, height};
  const float ceiling = graph_ceiling(graph), step = area.width / FrameGraph::columns;
  const auto level = [&](float ms) { return area.bottom() - std::clamp(ms / ceiling * height, 1.F, height); };
  canvas.fill(area, palette::well);
  for (int i = 0; i < FrameGraph::columns; ++i) {
    const auto [frame_ms, gpu_ms] = graph.worst[i];
    if (frame_ms <= 0) continue;
    const float x = area.x + step * static_cast<float>(i);
    canvas.fill({x, level(frame_ms), step, area.bottom() - level(frame_ms)}, palette::frame);
    if (gpu_ms > 0) canvas.fill({x, level(gpu_ms), step, area.bottom() - level(gpu_ms)}, palette::gpu);
  }
}

}  // namespace ringside::overlay
