#pragma once

#include <cstdint>
#include <memory>

#include "layer/control/request.hpp"
#include "layer/settings/settings.hpp"

namespace ringside {

// Where a Vulkan surface is shown.
struct GameWindow {
  std::uint32_t x11_window = 0;
  void* wayland_display = nullptr;
  void* wayland_surface = nullptr;
};

// Listens for hotkeys and for `ringside ctl`, on a thread of its own.
class Controls {
 public:
  Controls(const Settings& settings, RequestHandler handler);
  ~Controls();

  // The game's threads call these when they create and destroy a surface. Once forget() has returned, nothing
  // of ours uses that window's Wayland display.
  void watch(std::uint64_t surface, const GameWindow& window);
  void forget(std::uint64_t surface);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ringside
