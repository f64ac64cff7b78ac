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
};

// Listens for hotkeys and for `ringside ctl`, on threads of its own. The handler is never called from two at
// once, nor after the destructor has returned.
class Controls {
 public:
  Controls(const Settings& settings, RequestHandler handler);
  ~Controls();

  // The game's threads call these when they create and destroy a surface. Once forget() has returned, nothing
  // of ours uses that window's Wayland display.
  void watch(std::uint64_t surface, const GameWindow& window);
  void forget(std::uint64_t surface);

  // Call inside each present, for each surface presented to. Only then is a game's Wayland display sure to be
  // open, so that is when its keys are picked up. Without a Wayland surface this is one atomic load.
  void presenting(std::uint64_t surface) noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ringside
