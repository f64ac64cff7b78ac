#include <algorithm>
#include <array>
#include <cmath>

#include "overlay/panels/panels.hpp"

namespace ringside::overlay {
namespace {

constexpr int columns = FrameGraph::columns;

// The top of the graph follows the usual frames in coarse steps, so that it seldom moves and one long frame
// does not flatten the others: that frame reaches the top, and its time is written beside it.
float ceiling_of(const FrameGraph& graph) {
  int drawn = 0;
  for (const FrameGraph::Column& column : graph.worst) drawn += column.frame_ms > 0 ? 1 : 0;
  float ceiling = 1.25F;
  for (; ceiling < 5000; ceiling *= 2) {
    int high = 0;
    for (const FrameGraph::Column& column : graph.worst) high += column.frame_ms > 0.8F * ceiling ? 1 : 0;
    if (high <= drawn / 4) break;
  }
  return ceiling;
}

float column_at(const FrameGraph& graph, Nanos time) {
  return static_cast<float>(time - graph.begin) / static_cast<float>(FrameGraph::column_time);
}

struct Band {
  float low = 0, high = 0;  // in pixels above the floor
  Colour colour = 0;
  bool operator==(const Band&) const = default;
};

// Neighbours of equal height become one rectangle, which is most of them in a steady game.
template <typename BandOf>
void draw_bands(Canvas& canvas, const Rect& area, const BandOf& band_of) {
  const float step = area.width / columns, pixel = 1 / canvas.scale();
  Band band = band_of(0);
  for (int first = 0, end = 1; first < columns; ++end) {
    const Band next = end < columns ? band_of(end) : Band{};
    if (end < columns && next == band) continue;
    canvas.fill({area.x + step * static_cast<float>(first), area.bottom() - band.high * pixel,
                 step * static_cast<float>(end - first), (band.high - band.low) * pixel},
                band.colour);
    first = end;
    band = next;
  }
}

// Small text on a patch of background, since it may lie over the graph.
void draw_tag(Canvas& canvas, float x, float y, std::string_view words, Colour colour) {
  canvas.fill({x, y, canvas.width_of(words, Font::small) + 6, 12}, with_alpha(palette::background, 215));
  canvas.write(x + 3, y - 3, words, colour, Font::small);
}

std::string milliseconds_text(float ms) { return fixed(ms, ms < 2 ? 2 : ms < 5 ? 1 : 0, " ms"); }

void draw_tags(Canvas& canvas, const Rect& area, const FrameGraph& graph, float ceiling) {
  const auto* const worst =
      std::max_element(graph.worst.begin(), graph.worst.end(),
                       [](auto left, auto right) { return left.frame_ms < right.frame_ms; });
  const auto* const past =
      std::find_if(worst, graph.worst.end(), [&](auto next) { return next.frame_ms != worst->frame_ms; });
  const auto x_of = [&](const FrameGraph::Column* column) {
    return area.x + area.width * static_cast<float>(column - graph.worst.begin()) / columns;
  };
  const std::string top = milliseconds_text(ceiling);
  const float top_end = area.x + canvas.width_of(top, Font::small) + 8;
  draw_tag(canvas, area.x, area.y + 1, top, palette::label);
  if (worst->frame_ms <= ceiling) return;
  const std::string words = milliseconds_text(worst->frame_ms);
  const float width = canvas.width_of(words, Font::small) + 6, before = x_of(worst) - 3 - width;
  draw_tag(canvas, before >= top_end ? before : std::clamp(x_of(past) + 3, top_end, area.right() - width),
           area.y + 1, words, palette::alarm);
}

}  // namespace

void draw_frame_graph(Page& page, const Snapshot& snapshot, float height) {
  Canvas& canvas = page.canvas;
  const FrameGraph& graph = snapshot.graph;
  const Rect area{page.x, page.take(height + 3) + 3, page.width, height};
  canvas.fill(area, palette::well);
  canvas.fill({area.x, area.y, area.width, 1}, palette::track);

  std::array<bool, columns> in_hitch{};
  for (const Hitch& hitch : snapshot.hitches) {
    const float begin = column_at(graph, hitch.begin), end = column_at(graph, hitch.begin + hitch.duration);
    if (end < 0 || begin >= columns || end < begin) continue;
    std::fill(in_hitch.begin() + static_cast<int>(std::max(begin, 0.F)),
              in_hitch.begin() + static_cast<int>(std::min<float>(end, columns - 1)) + 1, true);
  }

  const float ceiling = ceiling_of(graph), full = std::floor(height * canvas.scale());
  const float edge = std::round(canvas.scale());
  const auto level = [&](float ms) {
    return ms > 0 ? static_cast<float>(static_cast<int>(std::clamp(ms / ceiling * full + 0.5F, edge, full)))
                  : 0;
  };
  std::array<float, columns> frame{}, gpu{};
  for (int i = 0; i < columns; ++i) {
    frame[i] = level(graph.worst[i].frame_ms);
    gpu[i] = std::min(level(graph.worst[i].gpu_ms), frame[i]);
  }
  draw_bands(canvas, area, [&](int i) { return Band{0, gpu[i], palette::gpu_area}; });
  draw_bands(canvas, area, [&](int i) {
    return Band{gpu[i], frame[i], in_hitch[i] ? palette::alarm : palette::frame};
  });
  draw_bands(canvas, area, [&](int i) {
    return Band{std::max(frame[i] - edge, 0.F), frame[i], in_hitch[i] ? palette::alarm : palette::text};
  });

  for (const Hitch& hitch : snapshot.hitches) {
    const float middle = column_at(graph, hitch.begin + hitch.duration / 2);
    if (middle < 0 || middle >= columns) continue;
    canvas.pointer(area.x + area.width * middle / columns, area.y - 4, 4, palette::alarm);
  }
  draw_tags(canvas, area, graph, ceiling);
}

}  // namespace ringside::overlay
