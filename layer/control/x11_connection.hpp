#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "layer/control/keyboard.hpp"

namespace ringside::control {

// A connection of our own to the X server, which reports every key without grabbing any. Each call may wait
// for the server, and throws std::runtime_error when it cannot go on.
class X11Connection {
 public:
  X11Connection();
  ~X11Connection();

  int descriptor() const;

  struct Event {
    enum class Kind : std::uint8_t { press, release, keymap_changed };
    Kind kind = Kind::press;
    std::uint32_t keycode = 0;
  };
  void select_raw_keys();
  std::optional<Event> next_event();  // does not wait

  Keymap keymap();
  KeySet keys_down();

  // Whether keys go to one of the game's windows. Windows may have been destroyed, and 0 is an unknown one.
  bool has_focus(const std::vector<std::uint32_t>& windows);

 private:
  using Lineage = std::vector<std::uint32_t>;  // a window and its ancestors, without the root

  std::uint32_t focused_window();
  Lineage lineage(std::uint32_t window);
  std::optional<std::uint32_t> owner_pid(const Lineage& windows);

  struct Xcb;
  std::unique_ptr<Xcb> xcb_;
};

}  // namespace ringside::control
