#include <algorithm>

#include "overlay/panels/panels.hpp"

namespace ringside::overlay {
namespace {

constexpr Nanos hitch_life = 15 * second, saved_life = 10 * second, failure_life = 60 * second;

void draw_hitch(Page& page, const Hitch& hitch, Nanos time) {
  Canvas& canvas = page.canvas;
  const float top = page.take();
  canvas.pointer(page.x + 4, top + 6, 4, palette::alarm);
  const double ms = to_milliseconds(hitch.duration);
  const float x = canvas.write(page.x + 14, top, fixed(ms, ms < 9.95 ? 1 : 0, " ms hitch: "), palette::text);
  canvas.write(x, top, cause_text(hitch.cause), colour_of(hitch.cause));
  const Nanos age = std::max<Nanos>(time - hitch.begin - hitch.duration, 0);
  canvas.write_right(page.right(), top, std::to_string(age / second) + " s ago", palette::faint, Font::small);
  if (hitch.evidence.empty()) return;
  Page indented{canvas, page.x + 14, page.y - 1, page.width - 14};
  indented.paragraph(hitch.evidence, palette::faint, 2);
  page.y = indented.y;
}

// The end of a path says the most.
void draw_path(Page& page, const std::string& path) {
  if (!path.empty()) page.paragraph(keep_end(path, 2 * page.cells()), palette::text, 4);
}

void draw_recording(Page& page, const RecordingStatus& recording, Nanos time) {
  using State = RecordingStatus::State;
  const Nanos elapsed = time - recording.since;
  const auto announce = [&](std::string_view words, Colour colour) {
    page.rule();
    const float top = page.take();
    page.canvas.disc(page.x + 4, top + 9, 4, colour);
    page.canvas.write(page.x + 14, top, words, colour);
  };
  if (recording.state == State::delayed) {
    announce("REC in " + clock_text(second - 1 - elapsed), palette::label);
  } else if (recording.state == State::recording) {
    const std::string words = "REC " + clock_text(elapsed);
    announce(words, palette::alarm);
    const std::string_view name = std::string_view(recording.path).substr(recording.path.rfind('/') + 1);
    page.canvas.write_right(page.right(), page.y - line_height, keep_end(name, page.cells() - 15),
                            palette::faint);
  } else if (recording.state == State::saved && elapsed < saved_life) {
    announce("Capture saved", palette::label);
    draw_path(page, recording.path);
  } else if (recording.state == State::failed && elapsed < failure_life) {
    announce("Capture failed", palette::alarm);
    page.paragraph(recording.error, palette::text, 6);
    if (recording.error.find(recording.path) == std::string::npos) draw_path(page, recording.path);
  }
}

}  // namespace

void draw_hitches(Page& page, const Snapshot& snapshot, std::size_t most) {
  for (auto hitch = snapshot.hitches.rbegin(); hitch != snapshot.hitches.rend() && most > 0;
       ++hitch, --most) {
    if (hitch->begin + hitch->duration < snapshot.time - hitch_life) return;
    if (hitch == snapshot.hitches.rbegin()) page.rule();
    draw_hitch(page, *hitch, snapshot.time);
  }
}

void draw_status(Page& page, const Snapshot& snapshot) {
  draw_recording(page, snapshot.recording, snapshot.time);
  if (snapshot.dropped == 0) return;
  page.rule();
  page.paragraph(
      std::to_string(snapshot.dropped) + (snapshot.dropped == 1 ? " event dropped" : " events dropped"),
      palette::alarm, 1);
}

}  // namespace ringside::overlay
