#include <algorithm>
#include <array>
#include <span>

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

void draw_one_line(Page& page, const Snapshot& snapshot) {
  Canvas& canvas = page.canvas;
  const float top = page.take(line_height + 1);
  const auto figure = [&](float right, const std::string& value, std::string_view unit) {
    canvas.write_right(page.x + right, top, value, palette::text);
    canvas.write(page.x + right + 4, top, unit, palette::label, Font::small);
  };
  figure(28, fps_text(snapshot.frames.fps), "fps");
  figure(90, short_milliseconds(snapshot.frames.frame_time), "ms");
  draw_verdict(canvas, page.right(), top, snapshot);
}

void draw_frame_split(Page& page, const Snapshot& snapshot) {
  struct Part {
    std::string_view label;
    Nanos time;
    Colour colour;
  };
  Canvas& canvas = page.canvas;
  const Verdict& verdict = snapshot.verdict;
  const FrameStats& frames = snapshot.frames;
  const std::array<Part, 4> split{{{"CPU work", verdict.cpu_work, palette::cpu},
                                   {"GPU wait", verdict.gpu_wait, palette::gpu},
                                   {"display wait", verdict.display_wait, palette::display},
                                   {"blocked", verdict.blocked, palette::blocked}}};
  page.heading("WHERE A FRAME GOES");
  float total = 0;
  for (const Part& part : split) total += static_cast<float>(std::max<Nanos>(part.time, 0));
  Rect bar{page.x, page.take(12) + 1, page.width, 8};
  canvas.fill(bar, palette::track);
  for (const Part& part : split) {
    if (part.time <= 0) continue;
    bar.width = page.width * static_cast<float>(part.time) / total;
    if (bar.width >= 0.5F) canvas.fill(bar, part.colour);
    bar.x += bar.width;
  }

  const auto two_to_a_line = [&](std::span<const Part> parts) {
    const float half = page.width / 2 - 6;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const float x = i % 2 == 0 ? page.x : page.right() - half, top = page.y;
      canvas.write(x, top, parts[i].label, parts[i].colour, Font::small);
      canvas.write_right(x + half, top, duration_text(parts[i].time), palette::text);
      if (i % 2 == 1) page.take(line_height - 1);
    }
  };
  two_to_a_line(split);
  page.take(3);
  two_to_a_line(std::array<Part, 6>{{{"GPU busy", frames.gpu_busy, palette::label},
                                     {"submit to done", verdict.submit_to_finish, palette::label},
                                     {"in acquire", frames.in_acquire, palette::label},
                                     {"in present", frames.in_present, palette::label},
                                     {"HUD on the GPU", frames.hud_gpu, palette::label},
                                     {"our hooks", frames.own_cpu, palette::label}}});
}

}  // namespace ringside::overlay
