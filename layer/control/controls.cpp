#include "layer/control/controls.hpp"

#include <map>
#include <mutex>
#include <optional>

#include "layer/control/server.hpp"
#include "layer/control/socket.hpp"
#include "layer/control/wayland_keys.hpp"
#include "layer/control/x11_keys.hpp"
#include "sampler/base/thread.hpp"

namespace ringside {
namespace {

// Lets one request at a time through to the handler, and none once it is shut.
class Gate {
 public:
  explicit Gate(RequestHandler handler) : handler_(std::move(handler)) {}

  GameStatus pass(const Request& request) {
    const std::lock_guard lock(mutex_);
    return handler_ ? handler_(request) : GameStatus{};
  }

  void shut() {
    const std::lock_guard lock(mutex_);
    handler_ = nullptr;
  }

 private:
  std::mutex mutex_;
  RequestHandler handler_;
};

}  // namespace

struct Controls::State {
  State(const Hotkeys& bound, RequestHandler handler)
      : hotkeys(bound), gate(std::make_shared<Gate>(std::move(handler))) {}
  ~State() { gate->shut(); }

  void serve(Doorbell& doorbell) {
    control::Server server(socket_prefix, [this](const Request& request) { return gate->pass(request); });
    while (doorbell.wait(0)) {
      for (const auto action : wayland.take_actions()) gate->pass({action});
      server.serve(doorbell.descriptor());
    }
  }

  void set_x11_window(std::uint64_t surface, std::optional<std::uint32_t> window) {
    const std::lock_guard lock(mutex);
    if (window) {
      x11_windows[surface] = *window;
    } else if (x11_windows.erase(surface) == 0) {
      return;
    }
    if (!x11) x11.emplace(hotkeys, [shared = gate](Request::Action action) { shared->pass({action}); });
    std::vector<std::uint32_t> windows;
    for (const auto& entry : x11_windows) windows.push_back(entry.second);
    x11->set_windows(std::move(windows));
  }

  const pid_t process = getpid();
  const std::string socket_prefix = control::name_prefix();  // here, where no setenv of the game's races it
  const Hotkeys hotkeys;
  const std::shared_ptr<Gate> gate;
  control::WaylandKeys wayland{hotkeys};

  std::mutex mutex;
  std::map<std::uint64_t, std::uint32_t> x11_windows;  // by surface
  std::optional<control::X11Keys> x11;

  Worker worker{"ctl", [this](Doorbell& doorbell) { serve(doorbell); }};
};

Controls::Controls(const Settings& settings, RequestHandler handler)
    : state_(std::make_unique<State>(settings.hotkeys, std::move(handler))) {}

Controls::~Controls() {
  // A forked child has none of the threads, and its doorbells would ring in the parent.
  if (state_->process != getpid()) std::ignore = state_.release();
}

void Controls::watch(std::uint64_t surface, const GameWindow& window) {
  if (window.x11_window == 0 && window.wayland_display == nullptr) return;
  try {
    state_->set_x11_window(surface, window.x11_window);
    if (window.wayland_display != nullptr) state_->wayland.watch(surface, window.wayland_display);
  } catch (const std::exception& error) {
    control::warn_of_no_hotkeys(error);
  }
}

void Controls::forget(std::uint64_t surface) {
  state_->wayland.forget(surface);
  state_->worker.ring();
  state_->set_x11_window(surface, std::nullopt);
}

void Controls::presenting(std::uint64_t surface) noexcept {
  if (state_->wayland.collect(surface)) state_->worker.ring();
}

}  // namespace ringside
