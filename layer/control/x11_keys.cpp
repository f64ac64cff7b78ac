#include "layer/control/x11_keys.hpp"

#include <dirent.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <mutex>

#include "layer/control/parent_only.hpp"
#include "layer/control/x11_connection.hpp"
#include "sampler/base/log.hpp"
#include "sampler/base/thread.hpp"

namespace ringside::control {
namespace {

// Connecting for a game that is on Wayland alone would make some desktops start XWayland.
bool game_is_connected_to_x11() {
  DIR* descriptors = opendir("/proc/self/fd");
  if (descriptors == nullptr) return false;
  bool found = false;
  while (const dirent* entry = found ? nullptr : readdir(descriptors)) {
    sockaddr_un peer{};
    socklen_t size = sizeof peer;
    found =
        getpeername(std::atoi(entry->d_name), reinterpret_cast<sockaddr*>(&peer), &size) == 0 &&
        std::string_view(peer.sun_path, sizeof peer.sun_path).find(".X11-unix/X") != std::string_view::npos;
  }
  closedir(descriptors);
  return found;
}

}  // namespace

struct X11Keys::Listener {
  Listener(const Hotkeys& hotkeys, std::function<void(Request::Action)> action)
      : keyboard(hotkeys), act(std::move(action)) {}

  std::vector<std::uint32_t> current_windows() {
    const std::lock_guard lock(mutex);
    return windows;
  }

  bool wanted() {
    const auto current = current_windows();
    if (std::any_of(current.begin(), current.end(), [](std::uint32_t window) { return window != 0; }))
      return true;
    return !current.empty() && game_is_connected_to_x11();
  }

  void handle(const X11Connection::Event& event, X11Connection& server) {
    switch (event.kind) {
      case X11Connection::Event::Kind::keymap_changed:
        keymap_known = false;
        break;
      case X11Connection::Event::Kind::release:
        keyboard.release(event.keycode);
        break;
      case X11Connection::Event::Kind::press:
        if (!std::exchange(keymap_known, true)) keyboard.set_keymap(server.keymap());
        const auto action = keyboard.press(event.keycode);
        if (action && server.has_focus(current_windows())) act(*action);
    }
  }

  // XWayland sends no raw event for a key that moves while a Wayland window has the focus, so the server is
  // asked which keys are down. By then a tap may be over: for keys that have events, the events count.
  bool handle_batch(X11Connection& server) {
    const auto first = server.next_event();
    if (!first) return false;
    std::vector<X11Connection::Event> events{*first};
    if (first->kind == X11Connection::Event::Kind::press) {
      const KeySet down = server.keys_down();
      while (const auto event = server.next_event()) events.push_back(*event);
      KeySet moved;
      for (const auto& [kind, keycode] : events) {
        if (keycode >= keycodes || moved[keycode]) continue;
        moved.set(keycode);
        if (kind == X11Connection::Event::Kind::press && keyboard.is_modifier(keycode))
          keyboard.release(keycode);
      }
      keyboard.correct(~moved, down);
    }
    for (const auto& event : events) handle(event, server);
    return true;
  }

  void listen() {
    X11Connection server;
    const ParentOnly parent_only(server.descriptor());
    server.select_raw_keys();
    log::debug("listening for hotkeys on X11");
    while (doorbell.wait(0)) {
      if (handle_batch(server)) continue;
      pollfd watched[] = {{server.descriptor(), POLLIN, 0}, {doorbell.descriptor(), POLLIN, 0}};
      poll(watched, std::size(watched), -1);
    }
  }

  void run() {
    try {
      while (!doorbell.stopped() && !wanted()) doorbell.wait(Doorbell::forever);
      if (!doorbell.stopped()) listen();
    } catch (const std::exception& error) {
      if (!doorbell.stopped()) warn_of_no_hotkeys(error);
    }
    const std::lock_guard lock(mutex);
    finished = true;
    has_finished.notify_one();
  }

  Keyboard keyboard;
  bool keymap_known = false;
  std::function<void(Request::Action)> act;
  Doorbell doorbell;

  std::mutex mutex;
  std::condition_variable has_finished;
  std::vector<std::uint32_t> windows;
  bool finished = false;
};

X11Keys::X11Keys(const Hotkeys& hotkeys, std::function<void(Request::Action)> act)
    : listener_(std::make_shared<Listener>(hotkeys, std::move(act))),
      thread_(start_thread("keys", [listener = listener_] { listener->run(); })) {}

X11Keys::~X11Keys() {
  listener_->doorbell.stop();
  std::unique_lock lock(listener_->mutex);
  const bool finished = listener_->has_finished.wait_for(lock, std::chrono::milliseconds(50),
                                                         [this] { return listener_->finished; });
  lock.unlock();
  // One that is waiting for the server ends when the server answers or goes.
  finished ? thread_.join() : thread_.detach();
}

void X11Keys::set_windows(std::vector<std::uint32_t> windows) {
  const std::lock_guard lock(listener_->mutex);
  listener_->windows = std::move(windows);
  listener_->doorbell.ring();
}

}  // namespace ringside::control
