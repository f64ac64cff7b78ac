#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "capture/record/recorder.hpp"
#include "overlay/hud_options.hpp"

namespace ringside {

// What a hotkey or `ringside ctl` asks of a game.
struct Request {
  enum class Action : std::uint8_t {
    status,
    toggle_hud,
    show_hud,
    hide_hud,
    next_preset,
    set_preset,
    toggle_freeze,
    toggle_capture,
    start_capture,
    stop_capture,
    save_recent,
    mark,
  };
  Action action = Action::status;
  Preset preset = Preset::standard;
  CaptureRequest capture;  // what is left empty comes from the settings; save_recent uses its path
  std::string mark;
};

struct GameStatus {
  Subject subject;
  bool visible = false;
  HudOptions hud;
  RecordingStatus recording;  // Recorder::status()
  RecordingStatus recent;     // Recorder::recent_status()
  std::uint64_t frames = 0;
};

// Carries a request out and returns the state after it. Any thread of ours may call it.
using RequestHandler = std::function<GameStatus(const Request&)>;

}  // namespace ringside
