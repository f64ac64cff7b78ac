#include "tools/ctl/listing.hpp"

#include "capture/json_writer.hpp"
#include "sampler/base/text.hpp"

namespace ringside::tools {
namespace {

using State = RecordingStatus::State;

std::string_view name_of(Preset preset) { return preset_names[static_cast<std::size_t>(preset)]; }

std::string_view name_of(State state) {
  constexpr std::string_view names[] = {"idle", "delayed", "recording", "saved", "failed"};
  return names[static_cast<std::size_t>(state)];
}

std::string describe(const RecordingStatus& file) {
  const double seconds = to_seconds(now() - file.since);
  switch (file.state) {
    case State::delayed:
      return text("starts in {:.0f} s", seconds < 0 ? -seconds : 0);
    case State::recording:
      return text("recording for {:.0f} s to {}", seconds, file.path);
    case State::saved:
      return "saved to " + file.path;
    case State::failed:
      return "failed: " + file.error;
    default:
      return "none";
  }
}

// The game reports its latest file as the capture, also when that is a save of the last 30 s.
RecordingStatus capture_of(const GameStatus& status) {
  const bool is_the_save =
      status.recording.state == status.recent.state && status.recording.path == status.recent.path;
  return is_the_save ? RecordingStatus{} : status.recording;
}

void write(JsonWriter& json, std::string_view name, const RecordingStatus& file) {
  json.key(name).begin_object().member("state", name_of(file.state));
  json.key("path").value_or_null(file.path).key("error").value_or_null(file.error).end_object();
}

}  // namespace

std::string as_text(const std::vector<Game>& games) {
  std::string out;
  const auto row = [&out](std::string_view label, const std::string& value) {
    if (!value.empty()) out += text("  {:<10}{}\n", label, printable(value));
  };
  for (const Game& game : games) {
    out += game.title() + "\n";
    if (!game.status) {
      row("problem", game.problem);
      continue;
    }
    const GameStatus& status = *game.status;
    row("GPU", status.subject.gpu_name);
    row("frames", std::to_string(status.frames));
    row("HUD", text("{}, {} preset{}", status.visible ? "shown" : "hidden", name_of(status.hud.preset),
                    status.hud.frozen ? ", timeline frozen" : ""));
    row("capture", describe(capture_of(status)));
    if (status.recent.state != State::idle) row("last 30 s", describe(status.recent));
  }
  return out;
}

std::string as_json(const std::vector<Game>& games) {
  JsonWriter json;
  json.begin_array();
  for (const Game& game : games) {
    json.begin_object().member("pid", game.pid != 0 ? std::optional(game.pid) : std::nullopt);
    json.key("problem").value_or_null(game.problem);
    if (const auto& status = game.status) {
      json.key("game")
          .value_or_null(status->subject.game)
          .key("engine")
          .value_or_null(status->subject.engine);
      json.key("gpu")
          .value_or_null(status->subject.gpu_name)
          .key("driver")
          .value_or_null(status->subject.driver);
      json.member("frames", status->frames).member("visible", status->visible);
      json.member("preset", name_of(status->hud.preset)).member("frozen", status->hud.frozen);
      write(json, "capture", capture_of(*status));
      write(json, "last_30_s", status->recent);
    }
    json.end_object();
  }
  json.end_array().end_line();
  return json.out;
}

}  // namespace ringside::tools
