#include <xcb/xcb.h>
#include <xcb/xtest.h>

#include <csignal>

#include "layer/control/protocol.hpp"
#include "tests/control/client.hpp"
#include "tests/control/compositor.hpp"
#include "tests/control/listener.hpp"
#include "tests/support/display.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/skip.hpp"
#include "tests/support/weston.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

// An X server, and a game's connection to it with one focused window.
struct Desktop {
  Desktop() {
    setenv("DISPLAY", display.name().c_str(), 1);
    focus(window);
  }
  ~Desktop() { xcb_disconnect(connection); }

  void sync() const {
    std::free(xcb_get_input_focus_reply(connection, xcb_get_input_focus(connection), nullptr));
  }

  xcb_window_t new_window(xcb_window_t parent, std::int16_t x = 0) const {
    const xcb_window_t made = xcb_generate_id(connection);
    const std::uint32_t events = XCB_EVENT_MASK_KEY_PRESS;
    xcb_create_window(connection, 0, made, parent, x, 0, 50, 50, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, 0,
                      XCB_CW_EVENT_MASK, &events);
    xcb_map_window(connection, made);
    return made;
  }

  void focus(xcb_window_t target) const {
    xcb_set_input_focus(connection, XCB_INPUT_FOCUS_NONE, target, XCB_CURRENT_TIME);
    sync();
  }

  xcb_window_t window_at_centre() const {
    auto* pointer = xcb_query_pointer_reply(connection, xcb_query_pointer(connection, root), nullptr);
    const xcb_window_t child = pointer->child;
    std::free(pointer);
    return child;
  }

  void set_pid(xcb_window_t target, std::uint32_t pid) const {
    auto* name =
        xcb_intern_atom_reply(connection, xcb_intern_atom(connection, 0, 11, "_NET_WM_PID"), nullptr);
    xcb_change_property(connection, XCB_PROP_MODE_REPLACE, target, name->atom, XCB_ATOM_CARDINAL, 32, 1,
                        &pid);
    std::free(name);
    sync();
  }

  void key(int code, bool down) const {
    xcb_test_fake_input(connection, down ? XCB_KEY_PRESS : XCB_KEY_RELEASE, code + 8, XCB_CURRENT_TIME, root,
                        0, 0, 0);
    sync();
  }

  // The listener connects in its own time. Its surface must have the focus.
  void await(Listener& listener) const {
    REQUIRE(eventually([&] {
      hotkey(*this, KEY_P);
      return listener.heard(Action::next_preset);
    }));
    heard_by(listener);
  }

  Actions heard_by(Listener& listener) const {
    hotkey(*this, KEY_J);
    return listener.until_freeze();
  }

  // There is nothing to wait for, so a slow machine can only make this miss a fault.
  bool ignored_by(Listener& listener) const {
    hotkey(*this, KEY_O);
    sleep_for(200 * millisecond);
    return listener.take_requests().empty();
  }

  Display display{320, 200};
  xcb_connection_t* connection = xcb_connect(display.name().c_str(), nullptr);
  xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root;
  xcb_window_t window = new_window(root);
};

struct Rig : Desktop {
  explicit Rig(const Settings& settings = {}) : listener(settings) {
    listener.controls->watch(1, {window});
    await(listener);
  }
  Actions heard() { return heard_by(listener); }
  static void set_layout(const char* layout, const char* option) {
    REQUIRE(run({"setxkbmap", "-layout", layout, "-option", "", "-option", option}).exit_code == 0);
  }

  Listener listener;
};

std::size_t count_entries(const char* folder) { return std::distance(fs::directory_iterator(folder), {}); }

}  // namespace

TEST_CASE("X11: hotkeys") {
  Rig rig;
  check_hotkeys(rig);
}

TEST_CASE("X11: rebound keys, where the one with more modifiers wins") {
  Rig rig({.hotkeys = {.hud = parse_hotkey("F12"), .capture = parse_hotkey("Alt+F12"), .save = {}}});
  hotkey(rig, KEY_O);
  hotkey(rig, KEY_L);
  tap(rig, {KEY_RIGHTALT, KEY_F12});
  tap(rig, {KEY_LEFTSHIFT, KEY_F12});
  CHECK(rig.heard() == Actions{Action::toggle_capture, Action::toggle_hud});
}

TEST_CASE("X11: the game still gets every key, and its own grab hides none from us") {
  Rig rig;
  const auto presses_seen = [&rig] {
    int presses = 0;
    for (xcb_generic_event_t* event; (event = xcb_poll_for_event(rig.connection)) != nullptr;
         std::free(event)) {
      presses += event->response_type == XCB_KEY_PRESS ? 1 : 0;
    }
    return presses;
  };
  presses_seen();
  hotkey(rig, KEY_O);
  CHECK(presses_seen() >= 3);
  xcb_grab_keyboard(rig.connection, 0, rig.window, XCB_CURRENT_TIME, XCB_GRAB_MODE_ASYNC,
                    XCB_GRAB_MODE_ASYNC);
  hotkey(rig, KEY_O);
  CHECK(rig.heard() == Actions(2, Action::toggle_hud));
}

TEST_CASE("X11: only the game with the focus reacts") {
  Rig rig;
  Listener other;
  const xcb_window_t others_window = rig.new_window(rig.root, 100);
  // Games in two containers can have the same PID.
  for (const xcb_window_t window : {rig.window, others_window}) rig.set_pid(window, getpid());
  other.controls->watch(1, {others_window});
  rig.focus(others_window);
  rig.await(other);
  CHECK(rig.ignored_by(rig.listener));
  CHECK(rig.heard_by(other) == Actions{Action::toggle_hud});
  other.controls->forget(1);
  CHECK(rig.ignored_by(other));
}

TEST_CASE("X11: the focus may be on a window round the surface's or inside it, or follow the pointer") {
  Rig rig;
  const xcb_window_t surface = rig.new_window(rig.new_window(rig.window));
  rig.listener.controls->forget(1);
  rig.listener.controls->watch(2, {surface});
  xcb_warp_pointer(rig.connection, XCB_NONE, rig.root, 0, 0, 0, 0, 10, 10);
  for (const xcb_window_t focused :
       {rig.window, rig.new_window(surface), xcb_window_t{XCB_INPUT_FOCUS_POINTER_ROOT}}) {
    rig.focus(focused);
    hotkey(rig, KEY_O);
    CHECK(rig.heard() == Actions{Action::toggle_hud});
  }
  xcb_warp_pointer(rig.connection, XCB_NONE, rig.root, 0, 0, 0, 0, 200, 100);
  CHECK(rig.ignored_by(rig.listener));
}

TEST_CASE("X11: keys work when a layer has swapped the surface for a Wayland one") {
  Desktop desktop;
  Compositor compositor;
  Listener listener;
  desktop.set_pid(desktop.window, getpid());
  listener.controls->watch(1, {.wayland_display = compositor.client});
  desktop.await(listener);
  desktop.set_pid(desktop.window, getpid() + 1);
  CHECK(desktop.ignored_by(listener));
}

TEST_CASE("X11: a server that is paused or killed holds nobody up, and nothing is left behind") {
  Desktop desktop;
  const auto usage = [] {
    return std::pair(count_entries("/proc/self/task"), count_entries("/proc/self/fd"));
  };
  Listener().controls.reset();  // a sanitizer starts a thread of its own with the first one
  const auto before = usage();
  {
    Listener listener;
    SUBCASE("paused while connecting") {
      desktop.display.server().send_signal(SIGSTOP);
      listener.controls->watch(1, {desktop.window});
      sleep_for(100 * millisecond);
    }
    SUBCASE("killed") {
      listener.controls->watch(1, {desktop.window});
      desktop.await(listener);
      desktop.display.server().send_signal(SIGTERM);
      CHECK(eventually([&] { return usage().first <= before.first + 1; }));
    }
    CHECK(control::decode_status(ask_game(control::encode(Request{}))));
    listener.controls->forget(1);
  }
  desktop.display.server().send_signal(SIGCONT);
  CHECK(eventually([&] { return usage().first <= before.first && usage().second <= before.second; }));
}

TEST_CASE("X11: our threads sleep while no key moves") {
  const Rig rig;
  const auto wake_ups = [] {
    std::string counts;
    for (const auto& thread : fs::directory_iterator("/proc/self/task")) {
      const std::string status = read_file(thread.path() / "status");
      if (contains(status, "\tringside-")) counts += status.substr(status.find("\nvoluntary_ctxt_switches"));
    }
    return counts;
  };
  REQUIRE_FALSE(wake_ups().empty());
  CHECK(eventually([&] {
    const std::string before = wake_ups();
    sleep_for(1100 * millisecond);
    return wake_ups() == before;
  }));
}

TEST_CASE("XWayland: keys that were released while a Wayland window had the focus are not still down") {
  if (lacks_program("weston") || lacks_program("Xwayland")) return;
  Desktop outer;
  const Weston weston(outer.display, true);
  const std::string display = weston.x11_display();
  xcb_connection_t* game = xcb_connect(display.c_str(), nullptr);
  const xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(game)).data->root,
                     window = xcb_generate_id(game);
  const std::uint32_t black = 0;  // XWayland shows a window only once something is drawn in it
  xcb_create_window(game, 0, window, root, 0, 0, 50, 50, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, 0,
                    XCB_CW_BACK_PIXEL, &black);
  xcb_map_window(game, window);
  xcb_flush(game);
  setenv("DISPLAY", display.c_str(), 1);
  Listener listener;
  listener.controls->watch(1, {window});
  xcb_window_t westons = XCB_NONE;
  REQUIRE(eventually([&] { return (westons = outer.window_at_centre()) != XCB_NONE; }));
  outer.focus(westons);
  outer.await(listener);

  const auto await_shift = [game](bool down) {
    REQUIRE(eventually([=] {
      auto* state = xcb_query_keymap_reply(game, xcb_query_keymap(game), nullptr);
      const bool is_down = (state->keys[(KEY_LEFTSHIFT + 8) / 8] >> (KEY_LEFTSHIFT + 8) % 8 & 1) != 0;
      std::free(state);
      return is_down == down;
    }));
  };
  for (const int key : {KEY_LEFTCTRL, KEY_LEFTSHIFT}) outer.key(key, true);
  await_shift(true);
  {
    const Process wayland_window({"weston-flower"}, weston.environment());
    await_shift(false);
    for (const int key : {KEY_LEFTCTRL, KEY_LEFTSHIFT}) outer.key(key, false);
  }
  eventually([&] {
    sleep_for(100 * millisecond);  // Weston gives the focus back in its own time
    tap(outer, {KEY_O});
    hotkey(outer, KEY_J);
    return listener.heard(Action::toggle_freeze);
  });
  CHECK(listener.until_freeze().empty());
  xcb_disconnect(game);
}
