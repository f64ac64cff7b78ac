#include "layer/control/wayland_seats.hpp"

#include <sys/stat.h>
#include <wayland-client.h>

#include <algorithm>
#include <list>
#include <span>
#include <string_view>

#include "layer/control/library.hpp"

namespace ringside::control {
namespace {

using Kind = WaylandKeyEvent::Kind;

// The newest version whose events the listeners below know.
constexpr std::uint32_t newest_seat = WL_SEAT_RELEASE_SINCE_VERSION;

struct Wayland : Library {
  Wayland() : Library("libwayland-client.so.0") {}

  RINGSIDE_IMPORT(wl_, display_create_queue);
  RINGSIDE_IMPORT(wl_, display_dispatch_queue_pending);
  RINGSIDE_IMPORT(wl_, display_get_fd);
  RINGSIDE_IMPORT(wl_, event_queue_destroy);
  RINGSIDE_IMPORT(wl_, keyboard_interface);
  RINGSIDE_IMPORT(wl_, proxy_add_listener);
  RINGSIDE_IMPORT(wl_, proxy_create_wrapper);
  RINGSIDE_IMPORT(wl_, proxy_destroy);
  RINGSIDE_IMPORT(wl_, proxy_marshal);
  RINGSIDE_IMPORT(wl_, proxy_marshal_constructor);
  RINGSIDE_IMPORT(wl_, proxy_marshal_constructor_versioned);
  RINGSIDE_IMPORT(wl_, proxy_set_queue);
  RINGSIDE_IMPORT(wl_, proxy_wrapper_destroy);
  RINGSIDE_IMPORT(wl_, registry_interface);
  RINGSIDE_IMPORT(wl_, seat_interface);

  void listen(wl_proxy* proxy, const void* listener, void* data) const {
    if (proxy != nullptr)
      proxy_add_listener(proxy, static_cast<void (**)()>(const_cast<void*>(listener)), data);
  }
};

struct Seat {
  std::vector<WaylandKeyEvent>& events;
  std::uint32_t name, version;
  bool removed = false, has_keyboard = false, lost_keyboard = false;
  wl_proxy *proxy = nullptr, *keyboard = nullptr;

  // No exception may pass through libwayland.
  static void report(void* seat, Kind kind, std::uint32_t value = 0, Descriptor keymap = {}) noexcept {
    try {
      static_cast<Seat*>(seat)->events.push_back({kind, seat, value, std::move(keymap)});
    } catch (const std::bad_alloc&) {
      return;
    }
  }
};

// Keys come only while a surface of the game's has the focus, so it does not matter which.
constexpr wl_keyboard_listener keyboard_listener{
    .keymap = [](void* seat, wl_keyboard*, std::uint32_t, int file,
                 std::uint32_t size) { Seat::report(seat, Kind::keymap, size, Descriptor(file)); },
    .enter =
        [](void* seat, wl_keyboard*, std::uint32_t, wl_surface*, wl_array* down) {
          for (const auto key :
               std::span(static_cast<std::uint32_t*>(down->data), down->size / sizeof(std::uint32_t))) {
            Seat::report(seat, Kind::held, key);
          }
        },
    .leave = [](void* seat, auto...) { Seat::report(seat, Kind::focus_lost); },
    .key =
        [](void* seat, wl_keyboard*, std::uint32_t, std::uint32_t, std::uint32_t key, std::uint32_t state) {
          Seat::report(seat, state == WL_KEYBOARD_KEY_STATE_RELEASED ? Kind::release : Kind::press, key);
        },
    .modifiers = [](auto...) {},
    .repeat_info = [](auto...) {}};

constexpr wl_seat_listener seat_listener{.capabilities =
                                             [](void* data, wl_seat*, std::uint32_t capabilities) {
                                               auto* seat = static_cast<Seat*>(data);
                                               seat->has_keyboard =
                                                   (capabilities & WL_SEAT_CAPABILITY_KEYBOARD) != 0;
                                               seat->lost_keyboard |= !seat->has_keyboard;
                                             },
                                         .name = [](auto...) {}};

ino_t inode_of(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

}  // namespace

struct WaylandSeats::State {
  State(void* games_display, std::vector<WaylandKeyEvent>& sink)
      : display(static_cast<wl_display*>(games_display)), events(sink) {
    static constexpr wl_registry_listener registry_listener{
        .global =
            [](void* self, wl_registry*, std::uint32_t name, const char* interface, std::uint32_t version) {
              if (std::string_view(interface) == "wl_seat")
                static_cast<State*>(self)->add_seat(name, version);
            },
        .global_remove =
            [](void* self, wl_registry*, std::uint32_t name) {
              for (Seat& seat : static_cast<State*>(self)->seats) seat.removed |= seat.name == name;
            }};
    // Through a wrapper, the registry's first events cannot land in the game's queue.
    auto* wrapper = static_cast<wl_proxy*>(queue != nullptr ? wl.proxy_create_wrapper(display) : nullptr);
    if (wrapper == nullptr) return;
    wl.proxy_set_queue(wrapper, queue);
    registry = wl.proxy_marshal_constructor(wrapper, WL_DISPLAY_GET_REGISTRY, wl.registry_interface, nullptr);
    wl.proxy_wrapper_destroy(wrapper);
    wl.listen(registry, &registry_listener, this);
  }

  ~State() {
    for (Seat& seat : seats) Seat::report(&seat, Kind::unplugged);
    if (!is_open()) return;  // Freeing a proxy would use the display, so they are left.
    for (Seat& seat : seats) release_seat(seat);
    if (registry != nullptr) wl.proxy_destroy(registry);
    if (queue != nullptr) wl.event_queue_destroy(queue);
  }

  bool is_open() const { return inode != 0 && inode_of(socket) == inode; }

  void add_seat(std::uint32_t name, std::uint32_t version) noexcept {
    try {
      seats.push_back({events, name, std::min(version, newest_seat)});
    } catch (const std::bad_alloc&) {
      return;
    }
  }

  void release(wl_proxy*& proxy, std::uint32_t request, bool has_request) const {
    if (proxy == nullptr) return;
    if (has_request) wl.proxy_marshal(proxy, request);
    wl.proxy_destroy(std::exchange(proxy, nullptr));
  }

  void release_keyboard(Seat& seat) const {
    if (seat.keyboard != nullptr) Seat::report(&seat, Kind::unplugged);
    release(seat.keyboard, WL_KEYBOARD_RELEASE, seat.version >= WL_KEYBOARD_RELEASE_SINCE_VERSION);
  }

  void release_seat(Seat& seat) const {
    release_keyboard(seat);
    release(seat.proxy, WL_SEAT_RELEASE, seat.version >= WL_SEAT_RELEASE_SINCE_VERSION);
  }

  // Only after the whole backlog: asking for a seat that has since gone would end the game's connection.
  void follow_changes(Seat& seat) const {
    if (seat.removed) return release_seat(seat);
    if (seat.proxy == nullptr) {
      seat.proxy =
          wl.proxy_marshal_constructor_versioned(registry, WL_REGISTRY_BIND, wl.seat_interface, seat.version,
                                                 seat.name, wl.seat_interface->name, seat.version, nullptr);
      wl.listen(seat.proxy, &seat_listener, &seat);
    }
    if (std::exchange(seat.lost_keyboard, false)) release_keyboard(seat);
    if (seat.has_keyboard && seat.keyboard == nullptr) {
      seat.keyboard =
          wl.proxy_marshal_constructor(seat.proxy, WL_SEAT_GET_KEYBOARD, wl.keyboard_interface, nullptr);
      wl.listen(seat.keyboard, &keyboard_listener, &seat);
    }
  }

  const Wayland wl;
  wl_display* const display;
  std::vector<WaylandKeyEvent>& events;
  const int socket = wl.display_get_fd(display);
  const ino_t inode = inode_of(socket);
  wl_event_queue* const queue = wl.display_create_queue(display);
  wl_proxy* registry = nullptr;
  std::list<Seat> seats;
};

WaylandSeats::WaylandSeats(void* display, std::vector<WaylandKeyEvent>& events)
    : state_(std::make_unique<State>(display, events)) {}

WaylandSeats::~WaylandSeats() = default;

bool WaylandSeats::is_on(const void* display) const {
  return state_->display == display && state_->is_open();
}

void WaylandSeats::dispatch_pending() {
  State& state = *state_;
  if (state.registry == nullptr || state.wl.display_dispatch_queue_pending(state.display, state.queue) <= 0)
    return;
  for (Seat& seat : state.seats) state.follow_changes(seat);
  state.seats.remove_if([](const Seat& seat) { return seat.removed; });
}

}  // namespace ringside::control
