#include "tools/view/viewer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <thread>
#include <utility>

#include "sampler/base/text.hpp"
#include "tools/view/screen.hpp"
#include "tools/window/presenter.hpp"
#include "tools/window/screenshot.hpp"

namespace ringside::tools {
namespace {

constexpr int first_width = 1280, first_height = 720;
constexpr Nanos redraw_period = second / 60;

void press(int key, bool shift, Replay& replay, Player& player) {
  const Nanos stride = player.shown_span() / (shift ? 10 : 100);
  switch (key) {
    case GLFW_KEY_SPACE:
      return player.toggle_play();
    case GLFW_KEY_LEFT:
    case GLFW_KEY_RIGHT:
      return player.seek(player.time() + (key == GLFW_KEY_LEFT ? -stride : stride));
    case GLFW_KEY_HOME:
    case GLFW_KEY_END:
      return player.seek(key == GLFW_KEY_HOME ? replay.begin() : replay.end());
    case GLFW_KEY_COMMA:
    case GLFW_KEY_PERIOD:
      player.pause();
      return player.seek(key == GLFW_KEY_PERIOD ? replay.present_after(player.time())
                                                : replay.present_before(player.time()));
    case 'N':
    case 'P':
      return player.jump_to_hitch(replay.hitches(), key == 'N');
    case GLFW_KEY_UP:
    case GLFW_KEY_DOWN:
      return player.zoom(key == GLFW_KEY_UP ? 2 : 0.5);
    case GLFW_KEY_PAGE_UP:
    case GLFW_KEY_PAGE_DOWN:
      return player.zoom_timeline(key == GLFW_KEY_PAGE_UP);
    case 'F':
    case 'S':
      return player.change_speed(key == 'F' ? 2 : 0.5);
    default:
      return;
  }
}

void show_in_window(Replay& replay, Player& player, Screen& screen) {
  setenv("DISABLE_RINGSIDE", "1", 1);  // a live HUD would cover the recorded one
  std::string title = "Ringside view";
  Window window(title, first_width, first_height);
  Presenter presenter(window);
  bool dragging = false;
  window.on_key = [&](int key, bool shift) { press(key, shift, replay, player); };
  window.on_scroll = [&](double steps) {
    if (screen.in_overview(window.pointer().y)) return player.zoom(std::pow(1.5, steps));
    if (steps != 0) player.zoom_timeline(steps > 0);
  };
  const auto follow_pointer = [&] { player.scrub(screen.overview_share(window.pointer().x)); };
  window.on_left_button = [&](bool pressed) {
    if (dragging) follow_pointer();
    dragging = pressed && screen.in_overview(window.pointer().y);
    if (dragging) player.pause();
  };

  bool shown = false;
  Nanos drawn_at = now();
  for (bool was_playing = player.playing(); window.poll(shown && !was_playing);
       was_playing = player.playing()) {
    // Not every display has a vsync to hold us back.
    std::this_thread::sleep_for(std::chrono::nanoseconds(drawn_at + redraw_period - now()));
    const Nanos previous = std::exchange(drawn_at, now());
    if (was_playing) player.advance(drawn_at - previous);
    if (dragging) follow_pointer();
    const VkExtent2D size = window.size();
    if (size.width == 0 || size.height == 0) continue;
    shown = presenter.show(
        {}, screen.draw(replay, player, static_cast<int>(size.width), static_cast<int>(size.height)));

    // The title leaves out a running clock, which would keep the window manager busy.
    const std::string next =
        "Ringside view: " + (player.playing() ? "playing" : position_text(replay, player));
    if (next != title) glfwSetWindowTitle(window.handle(), (title = next).c_str());
  }
}

}  // namespace

void view(const ViewOptions& options) {
  Replay replay(options.file);
  Player player(replay.begin(), replay.end());
  if (options.at) {
    const double length = to_seconds(replay.end() - replay.begin());
    if (!(*options.at >= 0 && *options.at <= length)) {
      throw std::runtime_error(text("--at must be from 0 to {:.3f}, the recording's length in seconds",
                                    std::floor(length * 1000) / 1000));
    }
    player.seek(replay.begin() + std::llround(*options.at * second));
  } else if (options.screenshot.empty()) {
    player.toggle_play();
  } else {
    player.seek(replay.end());
  }
  Screen screen;
  if (options.screenshot.empty()) return show_in_window(replay, player, screen);
  write_png(screen.draw(replay, player, first_width, first_height), options.screenshot, {&options.file, 1});
}

}  // namespace ringside::tools
