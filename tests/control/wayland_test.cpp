#include <poll.h>
#include <wayland-client.h>

#include "tests/control/compositor.hpp"
#include "tests/control/listener.hpp"

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/lsan_interface.h>
using LeaksExpected = __lsan::ScopedDisabler;
#else
struct LeaksExpected {};
#endif

using namespace ringside;
using namespace ringside::test;

namespace {

struct Game {
  Game() {
    unsetenv("DISPLAY");
    listener.controls->watch(1, {.wayland_display = compositor.client});
  }
  ~Game() {
    if (compositor.client != nullptr) CHECK(wl_display_get_error(compositor.client) == 0);
  }

  // Enough frames to find a seat, bind it and get its keyboard.
  void play(std::uint64_t surface = 1) {
    for (int frame = 0; frame < 4; ++frame) {
      compositor.exchange();
      listener.controls->presenting(surface);
    }
  }

  Actions heard_from(const Compositor::Seat& seat, std::uint64_t surface = 1) {
    hotkey(seat, KEY_J);
    eventually([&] {
      play(surface);
      return listener.heard(Action::toggle_freeze);
    });
    return listener.until_freeze();
  }

  Compositor compositor;
  Listener listener;
};

struct Rig : Game {
  Rig() {
    play();
    seat.focus(true);
  }
  void key(int code, bool down) {
    seat.key(code, down);
    play();
  }
  void set_layout(const char* layout, const char* option) { seat.set_layout(layout, option); }
  Actions heard() { return heard_from(seat); }

  Compositor::Seat& seat = compositor.add_seat();
};

}  // namespace

TEST_CASE("Wayland: hotkeys") {
  Rig rig;
  check_hotkeys(rig);
}

TEST_CASE("Wayland: the game gets every key, and only from its own dispatch") {
  Rig rig;
  int presses = 0;
  wl_registry* registry = wl_display_get_registry(rig.compositor.client);
  auto* seat = static_cast<wl_seat*>(wl_registry_bind(registry, 1, &wl_seat_interface, 1));
  wl_keyboard* keyboard = wl_seat_get_keyboard(seat);
  const wl_keyboard_listener counter{
      .keymap = [](void*, wl_keyboard*, std::uint32_t, int file, std::uint32_t) { close(file); },
      .key = [](void* count, wl_keyboard*, std::uint32_t, std::uint32_t, std::uint32_t,
                std::uint32_t down) { *static_cast<int*>(count) += static_cast<int>(down); }};
  wl_keyboard_add_listener(keyboard, &counter, &presses);
  rig.play();

  hotkey(rig.seat, KEY_O);
  rig.compositor.send_events();
  rig.listener.controls->presenting(1);
  CHECK(presses == 0);
  pollfd unread{wl_display_get_fd(rig.compositor.client), POLLIN, 0};
  CHECK(poll(&unread, 1, 0) == 1);
  CHECK(rig.heard() == Actions{Action::toggle_hud});
  CHECK(presses == 6);

  wl_keyboard_destroy(keyboard);
  wl_seat_destroy(seat);
  wl_registry_destroy(registry);
}

TEST_CASE("Wayland: keys are forgotten with the focus, and one that comes with it does not fire") {
  Rig rig;
  rig.key(KEY_LEFTCTRL, true);
  rig.key(KEY_LEFTSHIFT, true);
  rig.seat.focus(false);
  rig.seat.focus(true);
  tap(rig, {KEY_O});
  rig.seat.focus(false);
  rig.seat.focus(true, {KEY_LEFTCTRL, KEY_LEFTSHIFT, KEY_O});
  tap(rig, {KEY_K});
  CHECK(rig.heard() == Actions{Action::toggle_capture});
}

TEST_CASE("Wayland: seats and keyboards come and go") {
  Game game;
  game.play();
  auto& mouse = game.compositor.add_seat(false);
  auto& old = game.compositor.add_seat(true, 1);
  game.compositor.add_seat().remove();  // gone before the next frame
  game.play();
  CHECK(mouse.keyboards.empty());
  // A newer seat may send events for which our listeners have no entry.
  CHECK(mouse.bound_version == WL_SEAT_RELEASE_SINCE_VERSION);
  mouse.plug_keyboard(true);
  game.play();

  old.key(KEY_LEFTCTRL, true);
  tap(mouse, {KEY_LEFTSHIFT, KEY_K});  // two seats' keys do not combine
  hotkey(mouse, KEY_O);
  hotkey(old, KEY_P);
  CHECK(game.heard_from(old) == Actions{Action::toggle_hud, Action::next_preset});

  mouse.key(KEY_O, true);
  mouse.plug_keyboard(false);
  old.remove();
  game.play();
  CHECK(mouse.keyboards.empty());
  mouse.plug_keyboard(true);
  game.play();
  hotkey(mouse, KEY_O);
  CHECK(game.heard_from(mouse) == Actions{Action::toggle_hud});
}

TEST_CASE("Wayland: surfaces share one keyboard, which goes with the last of them") {
  Rig rig;
  rig.listener.controls->watch(2, {.wayland_display = rig.compositor.client});
  rig.play(2);
  CHECK(rig.seat.keyboards.size() == 1);
  rig.listener.controls->forget(1);
  hotkey(rig.seat, KEY_O);
  CHECK(rig.heard_from(rig.seat, 2) == Actions{Action::toggle_hud});
  rig.listener.controls->forget(2);
  rig.play();
  CHECK(rig.seat.keyboards.empty());
  CHECK(rig.seat.bindings.empty());
}

TEST_CASE("Wayland: the game may close its display before its surface, and open another") {
  [[maybe_unused]] const LeaksExpected proxies_of_the_closed_display;
  Rig rig;
  rig.compositor.disconnect_client();
  Compositor next;  // it is likely to get the same address and descriptor
  const auto& seat = next.add_seat();
  rig.listener.controls->watch(2, {.wayland_display = next.client});
  SUBCASE("the surface is destroyed late") { rig.listener.controls->forget(1); }
  SUBCASE("the surface is never destroyed") {}
  CHECK(eventually([&] {
    next.exchange();
    rig.listener.controls->presenting(2);
    hotkey(seat, KEY_O);
    return rig.listener.heard(Action::toggle_hud);
  }));
  rig.listener.controls.reset();
  next.exchange();
  CHECK(wl_display_get_error(next.client) == 0);
}
