#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sampler/base/descriptor.hpp"

namespace ringside::control {

struct WaylandKeyEvent {
  // `held` is a key that was already down when the game got the focus.
  enum class Kind : std::uint8_t { keymap, held, press, release, focus_lost, unplugged };
  Kind kind = Kind::press;
  const void* keyboard = nullptr;  // tells keyboards apart
  std::uint32_t value = 0;         // a Linux key code, or the keymap's size
  Descriptor keymap;
};

// Keyboards of our own on the game's Wayland connection, since no other connection is told of its keys. The
// compositor sends each key to the game's keyboard too. They have a private event queue and never read, write
// or wait on the socket: the game and its driver do that.
class WaylandSeats {
 public:
  // `events` receives what happens, and must outlive this.
  WaylandSeats(void* display, std::vector<WaylandKeyEvent>& events);
  ~WaylandSeats();  // safe after the game has closed the display

  bool is_on(const void* display) const;  // and that display is still open

  // The display must be open.
  void dispatch_pending();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ringside::control
