#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "layer/control/keyboard.hpp"
#include "layer/control/wayland_seats.hpp"

namespace ringside::control {

// Hotkeys on Wayland. A game may close its display at any moment without a word, so only its own calls touch
// the display. They pass what they find to a thread of ours, which does the rest.
class WaylandKeys {
 public:
  explicit WaylandKeys(const Hotkeys& hotkeys) : hotkeys_(hotkeys) {}

  // For the game's threads.
  void watch(std::uint64_t surface, void* display);
  void forget(std::uint64_t surface);
  bool collect(std::uint64_t surface);  // never waits; true when take_actions() has work

  // For our thread.
  std::vector<Request::Action> take_actions();

 private:
  struct SeatKeyboard {
    explicit SeatKeyboard(const Hotkeys& hotkeys) : keyboard(hotkeys) {}
    Keyboard keyboard;
    Descriptor keymap;  // until the first key needs it
    std::uint32_t keymap_size = 0;
  };
  std::optional<Request::Action> handle(WaylandKeyEvent& event);

  const Hotkeys hotkeys_;
  std::map<const void*, SeatKeyboard> keyboards_;

  std::atomic<bool> watching_{false};
  std::mutex mutex_;
  std::vector<WaylandKeyEvent> events_;
  std::map<std::uint64_t, std::shared_ptr<WaylandSeats>> surfaces_;
};

}  // namespace ringside::control
