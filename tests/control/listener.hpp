#pragma once

#include <doctest/doctest.h>
#include <linux/input-event-codes.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <vector>

#include "layer/control/controls.hpp"
#include "sampler/base/text.hpp"
#include "tests/support/process.hpp"

namespace ringside::test {

using Action = Request::Action;
using Actions = std::vector<Action>;
using Keys = std::vector<int>;

// Controls with a handler that notes what it is asked. No other test's `ctl` sees them.
class Listener {
 public:
  explicit Listener(const Settings& settings = {}) {
    [[maybe_unused]] static const int apart =
        setenv("RINGSIDE_CONTROL_GROUP", text("test-{}-{}", getpid(), now()).c_str(), 1);
    controls.emplace(settings, [this](const Request& request) {
      const std::lock_guard lock(mutex_);
      if (request.action != Action::status) requests_.push_back(request);
      return answer_ ? answer_(request) : GameStatus{};
    });
  }

  void answer_with(RequestHandler answer) {
    const std::lock_guard lock(mutex_);
    answer_ = std::move(answer);
  }

  bool heard(Action action) {
    const std::lock_guard lock(mutex_);
    return std::any_of(requests_.begin(), requests_.end(),
                       [action](const Request& r) { return r.action == action; });
  }

  std::vector<Request> take_requests() {
    const std::lock_guard lock(mutex_);
    return std::exchange(requests_, {});
  }

  // What was heard before the freeze hotkey, which the caller has just typed to mark the end.
  Actions until_freeze() {
    REQUIRE(eventually([this] { return heard(Action::toggle_freeze); }));
    Actions actions;
    for (const Request& request : take_requests()) actions.push_back(request.action);
    std::erase(actions, Action::toggle_freeze);
    return actions;
  }

 private:
  std::mutex mutex_;
  std::vector<Request> requests_;
  RequestHandler answer_;

 public:
  std::optional<Controls> controls;
};

// Presses the keys in order, then releases them, with no pause.
void tap(auto& keyboard, const Keys& keys) {
  for (const int key : keys) keyboard.key(key, true);
  for (const int key : keys) keyboard.key(key, false);
}

void hotkey(auto& keyboard, int key) { tap(keyboard, {KEY_LEFTCTRL, KEY_LEFTSHIFT, key}); }

// What hotkeys promise on every window system. The rig has key(), set_layout() and heard().
void check_hotkeys(auto& rig) {
  for (const int key : {KEY_O, KEY_K, KEY_P, KEY_L}) hotkey(rig, key);
  CHECK(rig.heard() ==
        Actions{Action::toggle_hud, Action::toggle_capture, Action::next_preset, Action::save_recent});

  for (const Keys& keys :
       {Keys{KEY_O}, {KEY_LEFTCTRL, KEY_O}, {KEY_LEFTSHIFT, KEY_O}, {KEY_O, KEY_LEFTCTRL, KEY_LEFTSHIFT}}) {
    tap(rig, keys);
  }
  CHECK(rig.heard().empty());

  tap(rig, {KEY_RIGHTCTRL, KEY_RIGHTSHIFT, KEY_O});
  tap(rig, {KEY_W, KEY_RIGHTSHIFT, KEY_LEFTCTRL, KEY_O});
  CHECK(rig.heard() == Actions(2, Action::toggle_hud));

  tap(rig, {KEY_LEFTCTRL, KEY_LEFTSHIFT, KEY_O, KEY_O, KEY_O});  // held, and so repeating
  CHECK(rig.heard() == Actions{Action::toggle_hud});

  for (const int lock : {KEY_CAPSLOCK, KEY_NUMLOCK}) {
    tap(rig, {lock});
    hotkey(rig, KEY_O);
    CHECK(rig.heard() == Actions{Action::toggle_hud});
  }

  for (const char* layout : {"ru", "ru,us", "gr", "de"}) {
    CAPTURE(layout);
    rig.set_layout(layout, "");
    hotkey(rig, KEY_O);
    CHECK(rig.heard() == Actions{Action::toggle_hud});
  }

  rig.set_layout("us", "ctrl:nocaps");
  tap(rig, {KEY_CAPSLOCK, KEY_LEFTSHIFT, KEY_O});
  CHECK(rig.heard() == Actions{Action::toggle_hud});

  // Dvorak has O where the US layout has S, R at its O, and J at its C.
  rig.set_layout("us(dvorak)", "");
  for (const int key : {KEY_O, KEY_S, KEY_C}) hotkey(rig, key);
  CHECK(rig.listener.until_freeze() == Actions{Action::toggle_hud});
}

}  // namespace ringside::test
