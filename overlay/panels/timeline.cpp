#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "overlay/panels/panels.hpp"

namespace ringside::overlay {
namespace {

constexpr float name_width = 82, row_height = 6;
constexpr std::size_t rows_in_a_lane = 6, most_lanes = 8;

struct Axis {
  Nanos begin, end;
  float left, width;

  float at(Nanos time) const {
    return left +
           width * static_cast<float>(std::clamp(time, begin, end) - begin) / static_cast<float>(end - begin);
  }
  // Nothing is drawn for a span with an unknown end, or one too short to see unless it must show.
  void draw(Canvas& canvas, Nanos from, Nanos to, float top, Colour colour, float shortest) const {
    if (!known(from) || !known(to) || to <= begin || from >= end) return;
    const float length = at(to) - at(from);
    if (length >= shortest) canvas.fill({at(from), top, length, row_height - 1}, colour);
  }
};

void draw_lane(Canvas& canvas, const Axis& axis, float top, std::uint32_t queue, const RecentWork& work) {
  struct Placed {
    const Submission* submission;
    float top;
  };
  std::vector<Placed> placed;
  std::array<Nanos, rows_in_a_lane> free_from;
  free_from.fill(unknown_time);
  for (const Submission& submission : work.submissions) {
    if (submission.queue != queue || submission.is_hud || !known(submission.started)) continue;
    if (submission.submitted >= axis.end || (known(submission.finished) && submission.finished <= axis.begin))
      continue;
    auto* row = std::find_if(free_from.begin(), free_from.end(),
                             [&](Nanos time) { return time < submission.submitted; });
    if (row == free_from.end()) row = std::min_element(free_from.begin(), free_from.end());
    *row = known(submission.finished) ? submission.finished : axis.end;
    placed.push_back({&submission, top + row_height * static_cast<float>(row - free_from.begin())});
  }
  // When more overlap than there are rows, a wait must not hide running work.
  for (const auto& [submission, y] : placed) {
    axis.draw(canvas, submission->submitted, submission->eligible, y, palette::queued, 0.5F);
  }
  for (const auto& [submission, y] : placed) {
    axis.draw(canvas, submission->eligible, submission->started, y, palette::runnable, 0.5F);
  }
  for (const auto& [submission, y] : placed) {
    axis.draw(canvas, submission->started, known(submission->finished) ? submission->finished : axis.end, y,
              palette::running, 0);
  }
}

void draw_frame_edges(Canvas& canvas, const Axis& axis, std::span<const Frame> frames, float top,
                      float bottom) {
  for (const Frame& frame : frames) {
    const float left = axis.at(frame.begin), room = axis.at(frame.end) - left;
    canvas.fill({left, top + 3, 1, bottom - top - 3}, palette::rule);
    const std::string words = duration_text(frame.duration());
    if (canvas.width_of(words, Font::small) + 6 <= room)
      canvas.write(left + 4, top, words, palette::label, Font::small);
  }
}

}  // namespace

void draw_timeline(Page& page, const Snapshot& snapshot, const RecentWork& work, const HudOptions& options) {
  Canvas& canvas = page.canvas;
  const float title = page.heading("TIMELINE");
  if (options.frozen) canvas.write(page.x + name_width, title, "FROZEN", palette::alarm, Font::small);
  float x = canvas.write_right(page.right(), title, "running", palette::running, Font::small);
  x = canvas.write_right(x - 6, title, "runnable", palette::runnable, Font::small);
  canvas.write_right(x - 8, title, "queued", palette::queued, Font::small);

  const auto frames =
      std::span(work.frames)
          .last(std::min<std::size_t>(work.frames.size(), std::max(options.timeline_frames, 1)));
  if (frames.empty() || !known(frames.front().begin) || frames.back().end <= frames.front().begin) {
    return page.paragraph("No frames yet", palette::faint, 1);
  }
  const Axis axis{frames.front().begin, frames.back().end, page.x + name_width, page.width - name_width};
  const float top = page.take();
  canvas.write(page.x, top, "frames", palette::label);
  const auto lanes = std::span(snapshot.queues).first(std::min(snapshot.queues.size(), most_lanes));
  constexpr float lane_height = rows_in_a_lane * row_height + 4;
  draw_frame_edges(canvas, axis, frames, top, page.y + lane_height * static_cast<float>(lanes.size()));
  for (const QueueLoad& load : lanes) {
    const float lane = page.take(lane_height);
    canvas.fill({axis.left, lane, axis.width, 1}, palette::track);
    canvas.write(page.x, lane, keep_start(load.queue.name, cells_in(name_width)), palette::text);
    draw_lane(canvas, axis, lane + 3, load.queue.id, work);
  }
}

}  // namespace ringside::overlay
