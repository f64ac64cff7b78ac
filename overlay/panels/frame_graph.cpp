#include "overlay/panels/frame_graph.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "overlay/panels/panels.hpp"

namespace ringside::overlay {
namespace {

using Column = FrameGraph::Column;

// The top of the graph follows the usual frames in coarse steps, so that it seldom moves and one long frame
// does not flatten the others: that frame reaches the top, and its time is written beside it.
float ceiling_of(const Graph& graph) {
  constexpr float lowest = 1.25F, usual_share = 0.65F;
  std::array<float, 13> weight_by_step{};
  float total = 0;
  const auto column_ms = static_cast<float>(graph.column_time / millisecond);
  for (const Column& column : graph.columns) {
    if (column.frame_ms <= 0) continue;
    std::size_t step = 0;
    for (float fits = lowest * usual_share; column.frame_ms > fits && step + 1 < weight_by_step.size();
         fits *= 2)
      ++step;
    const float weight = std::min(column_ms / column.frame_ms, 1.F);  // a frame counts once, however wide
    weight_by_step[step] += weight;
    total += weight;
  }
  float ceiling = lowest, above = total;
  for (const float weight : weight_by_step) {
    above -= weight;
    if (above <= total / 4) break;
    ceiling *= 2;
  }
  return ceiling;
}

// A column in pixels above the floor.
struct Bar {
  float frame = 0, gpu = 0;
  bool in_hitch = false;
};

struct Band {
  float low = 0, high = 0;
  Colour colour = 0;
  bool operator==(const Band&) const = default;
};

// Neighbours of equal height become one rectangle, which is most of them in a steady game.
template <typename BandOf>
void draw_bands(Canvas& canvas, const Rect& area, const std::vector<Bar>& bars, const BandOf& band_of) {
  const float step = area.width / static_cast<float>(bars.size()), pixel = 1 / canvas.scale();
  for (std::size_t first = 0, end = 0; first < bars.size(); first = end) {
    const Band band = band_of(bars[first]);
    for (end = first + 1; end < bars.size() && band_of(bars[end]) == band;) ++end;
    canvas.fill({area.x + step * static_cast<float>(first), area.bottom() - band.high * pixel,
                 step * static_cast<float>(end - first), (band.high - band.low) * pixel},
                band.colour);
  }
}

std::string milliseconds_text(float ms) { return fixed(ms, ms < 2 ? 2 : ms < 5 ? 1 : 0, " ms"); }
float tag_width(const Canvas& canvas, std::string_view words) {
  return canvas.width_of(words, Font::small) + 6;
}

// Small text on a patch of background, since it may lie over the graph.
void draw_tag(Canvas& canvas, float x, float y, std::string_view words, Colour colour) {
  canvas.fill({x, y + 1, tag_width(canvas, words), 12}, with_alpha(palette::background, 150));
  canvas.write(x + 3, y - 2, words, colour, Font::small);
}

void draw_tags(Canvas& canvas, const Rect& area, std::span<const Column> columns, float ceiling) {
  const std::string top = milliseconds_text(ceiling);
  draw_tag(canvas, area.x, area.y, top, palette::label);
  const auto worst = std::max_element(columns.begin(), columns.end(), [](Column left, Column right) {
    return left.frame_ms < right.frame_ms;
  });
  if (worst->frame_ms <= ceiling) return;

  const auto x_of = [&](auto column) {
    return area.x +
           area.width * static_cast<float>(column - columns.begin()) / static_cast<float>(columns.size());
  };
  const std::string words = milliseconds_text(worst->frame_ms);
  const float width = tag_width(canvas, words), leftmost = area.x + tag_width(canvas, top) + 2;
  float x = x_of(worst) - 3 - width;
  if (x < leftmost) {
    const auto past =
        std::find_if(worst, columns.end(), [&](Column next) { return next.frame_ms != worst->frame_ms; });
    x = std::max(std::min(x_of(past) + 3, area.right() - width), leftmost);
  }
  draw_tag(canvas, x, area.y, words, palette::text);
}

// Marks the hitches' columns, and returns where their pointers go.
std::vector<float> mark_hitches(const Graph& graph, const Rect& area, std::vector<Bar>& bars) {
  const auto count = static_cast<double>(bars.size());
  std::vector<float> pointers;
  for (const Hitch& hitch : graph.hitches) {
    const double begin = static_cast<double>(hitch.begin - graph.begin) / graph.column_time;
    const double end = begin + static_cast<double>(hitch.duration) / graph.column_time,
                 middle = (begin + end) / 2;
    if (end < 0 || begin >= count) continue;
    for (auto i = static_cast<std::size_t>(std::max(begin, 0.0));
         i < bars.size() && static_cast<double>(i) < end; ++i) {
      bars[i].in_hitch = true;
    }
    const auto x = static_cast<float>(area.x + area.width * middle / count);
    if (middle >= 0 && middle < count && (pointers.empty() || x - pointers.back() >= 4))
      pointers.push_back(x);
  }
  return pointers;
}

}  // namespace

void draw_graph(Canvas& canvas, const Rect& area, const Graph& graph) {
  const float ceiling = ceiling_of(graph);
  const float full = std::floor(area.height * canvas.scale()), edge = std::round(canvas.scale());
  const auto level = [&](float ms) {
    return ms > 0 ? static_cast<float>(static_cast<int>(std::clamp(ms / ceiling * full, edge, full))) : 0;
  };
  std::vector<Bar> bars(graph.columns.size());
  std::transform(graph.columns.begin(), graph.columns.end(), bars.begin(), [&](Column column) {
    return Bar{level(column.frame_ms), level(std::min(column.gpu_ms, column.frame_ms))};
  });
  const std::vector<float> pointers = mark_hitches(graph, area, bars);

  canvas.fill(area, palette::well);
  canvas.fill({area.x, area.y, area.width, 1}, palette::track);
  draw_bands(canvas, area, bars, [](const Bar& bar) { return Band{0, bar.gpu, palette::gpu_area}; });
  draw_bands(canvas, area, bars, [](const Bar& bar) {
    return Band{bar.gpu, bar.frame, bar.in_hitch ? palette::alarm : palette::frame};
  });
  draw_bands(canvas, area, bars, [edge](const Bar& bar) {
    return Band{std::max(bar.frame - edge, 0.F), bar.frame, bar.in_hitch ? palette::alarm : palette::text};
  });
  for (const float x : pointers) canvas.pointer(x, area.y - 4, 4, palette::alarm);
  draw_tags(canvas, area, graph.columns, ceiling);
}

void draw_frame_graph(Page& page, const Snapshot& snapshot, float height) {
  draw_graph(page.canvas, {page.x, page.take(height + 3) + 3, page.width, height},
             {snapshot.graph.worst, snapshot.graph.begin, FrameGraph::column_time, snapshot.hitches});
}

}  // namespace ringside::overlay
