#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "layer/control/keyboard.hpp"

namespace ringside::control {

// Hotkeys on X11 and XWayland, read on a thread that sleeps until a key moves. No call waits for the X
// server.
class X11Keys {
 public:
  // `act` is called on that thread, which a stopped X server can keep alive after the destructor.
  X11Keys(const Hotkeys& hotkeys, std::function<void(Request::Action)> act);
  ~X11Keys();

  // 0 stands for a surface that is not on X11. The game's window may be, behind a layer such as gamescope's.
  void set_windows(std::vector<std::uint32_t> windows);

 private:
  struct Listener;
  std::shared_ptr<Listener> listener_;
  std::thread thread_;
};

}  // namespace ringside::control
