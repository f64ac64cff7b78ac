#pragma once

#include <memory>

#include "layer/control/controls.hpp"
#include "layer/session/hud_thread.hpp"

namespace ringside {

// Ringside's threads in one game. They start with the first surface or device, so that an instance made only
// to list the GPUs costs nothing, and stop with the last instance unless a capture is running.
class Session {
 public:
  explicit Session(Settings game_settings);

  // Null when Ringside is off in this process: it is on the ignore list, is a forked child, or setup failed.
  static std::shared_ptr<Session> get() noexcept;
  static std::shared_ptr<Session> existing();  // starts none
  static void instance_created() noexcept;
  static void instance_destroyed() noexcept;

  // Our threads do not exist in a forked child, and our locks may be held for ever.
  static bool in_forked_child() noexcept;

  const Settings settings;
  Channel channel;
  Sampler sampler;
  HudThread hud;
  std::optional<Controls> controls;
};

}  // namespace ringside
