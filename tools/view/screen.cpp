#include "tools/view/screen.hpp"

#include <algorithm>
#include <cmath>

#include "overlay/panels/frame_graph.hpp"
#include "overlay/panels/panels.hpp"
#include "sampler/base/text.hpp"

namespace ringside::tools {
namespace {

using namespace overlay;

constexpr float overview_height = 72, footer_height = overview_height + 66, title_height = 28;
constexpr Colour bar_colour = rgb(0x161b26);

std::string precise_clock(Nanos time) {
  return text("{}.{:03}", clock_text(time), time / millisecond % 1000);
}

void draw_title(Canvas& canvas, float width, const Replay& replay) {
  canvas.fill({0, 0, width, title_height}, bar_colour);
  const Subject& subject = replay.subject();
  const float x = canvas.write(margin, 5, keep_start(subject.game.empty() ? "Recording" : subject.game, 40),
                               palette::text);
  const float end =
      replay.cut_off() ? canvas.write_right(width - margin, 5, "the file is cut off", palette::alarm) : width;
  canvas.write(x + 14, 5, keep_start(subject.gpu_name + "  " + subject.driver, cells_in(end - x - 28)),
               palette::faint);
}

void draw_panels(Canvas& canvas, const Rect& area, const Snapshot& snapshot, const HudOptions& options) {
  Page left{.canvas = canvas, .y = area.y, .top = area.y, .lowest = area.bottom(), .spare_columns = 0};
  Page right = left;
  draw_headline(left, snapshot);
  draw_frame_graph(left, snapshot, 60);

  draw_frame_split(left, snapshot);
  draw_queues(left, snapshot, true);
  draw_engines(left, snapshot);
  draw_status(left, snapshot);

  right.x = left.right() + 3 * margin;
  right.width = area.right() - margin - right.x;
  if (right.width < panel_width) return draw_hitches(left, snapshot, 1);
  draw_timeline(right, snapshot, snapshot.work, options);
  const float columns = std::floor((right.width + 2 * margin) / (panel_width + 2 * margin));
  right.width = (right.width + 2 * margin) / columns - 2 * margin;
  right.spare_columns = static_cast<int>(columns) - 1;
  right.top = right.y += margin;
  draw_hitches(right, snapshot, 3);
  draw_clients(right, snapshot, options);
  if (right.y > right.top) right.next_column();
  draw_all_series(right, snapshot);
  draw_oa_counters(right, snapshot);
}

void draw_overview(Canvas& canvas, const Rect& area, const Replay& replay, const Player& player) {
  const Nanos begin = player.shown_begin(), end = begin + player.shown_span();
  std::vector<FrameGraph::Column> columns(static_cast<std::size_t>(std::max(area.width / 2, 1.F)));
  const double column_time = static_cast<double>(player.shown_span()) / static_cast<double>(columns.size());
  const auto time_at = [&](std::size_t column) {
    return begin + static_cast<Nanos>(column_time * static_cast<double>(column));
  };
  for (std::size_t i = 0; i < columns.size(); ++i)
    columns[i] = replay.overview().worst_between(time_at(i), time_at(i + 1));
  const std::size_t first_hitch = hitches_until(replay.hitches(), begin);
  const std::size_t end_hitch = std::min(hitches_until(replay.hitches(), end) + 1, replay.hitches().size());
  draw_graph(canvas, area,
             {columns, begin, column_time,
              std::span(replay.hitches()).subspan(first_hitch, end_hitch - first_hitch)});

  const auto x_of = [&](Nanos time) {
    return area.x + area.width * static_cast<float>(time - begin) / static_cast<float>(end - begin);
  };
  const float under = area.bottom() + 1;
  float free_from =
      canvas.write(area.x, under, precise_clock(begin - replay.begin()), palette::faint, Font::small);
  const float free_until = canvas.write_right(area.right(), under, precise_clock(end - replay.begin()),
                                              palette::faint, Font::small);
  for (const Mark& mark : replay.marks()) {
    if (mark.time < begin || mark.time > end) continue;
    const float x = x_of(mark.time);
    canvas.fill({x, area.y, 1, area.height + 4}, palette::label);
    const float name_x = std::max(x + 3, free_from + 6);
    if (name_x > x + 60) continue;
    const std::size_t room = std::min<std::size_t>(cells_in(free_until - name_x - 6), 24);
    free_from = canvas.write(name_x, under, keep_start(mark.name, room), palette::text);
  }
  canvas.fill({x_of(player.time()) - 1, area.y - 5, 2, area.height + 8}, palette::text);
}

}  // namespace

std::string position_text(const Replay& replay, const Player& player) {
  const std::string speed = player.speed() == 1 ? "" : text(" at {}x", player.speed());
  return text("{} of {}, {}{}", precise_clock(player.time() - replay.begin()),
              precise_clock(replay.end() - replay.begin()), player.playing() ? "playing" : "paused", speed);
}

const HudImage& Screen::draw(Replay& replay, const Player& player, int width, int height) {
  const float fit = std::min(static_cast<float>(width) / 1280, static_cast<float>(height) / 720);
  canvas_.begin(std::max(std::floor(fit * cell_width), cell_width - 1) / cell_width, palette::background);
  const float right = static_cast<float>(width) / canvas_.scale(),
              bottom = static_cast<float>(height) / canvas_.scale();
  const float footer = bottom - footer_height, top = title_height + margin;
  draw_title(canvas_, right, replay);
  draw_panels(canvas_, {0, top, right, footer - top - line_height}, replay.at(player.time()),
              {.timeline_frames = player.timeline_frames()});

  canvas_.fill({0, footer, right, footer_height}, bar_colour);
  canvas_.write(margin, footer + 4, position_text(replay, player), palette::text);
  const std::size_t hitches = replay.hitches().size();
  canvas_.write_right(right - margin, footer + 4,
                      hitches == 0
                          ? "no hitches"
                          : text("hitch {} of {}", hitches_until(replay.hitches(), player.time()), hitches),
                      palette::label);
  overview_ = {margin, footer + 28, right - 2 * margin, overview_height};
  draw_overview(canvas_, overview_, replay, player);
  canvas_.write(margin, bottom - 20,
                "Space play   drag or Left/Right scrub   , . one frame   N/P next/previous hitch   wheel or "
                "Up/Down zoom   "
                "PgUp/PgDn zoom timeline   F/S faster/slower   Q quit",
                palette::faint, Font::small);
  canvas_.finish(right, bottom, image_);
  return image_;
}

double Screen::overview_share(double x) const {
  return (x / canvas_.scale() - overview_.x) / std::max(overview_.width, 1.F);
}

bool Screen::in_overview(double y) const { return y / canvas_.scale() >= overview_.y - margin; }

}  // namespace ringside::tools
