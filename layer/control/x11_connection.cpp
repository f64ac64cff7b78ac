#include "layer/control/x11_connection.hpp"

#include <sys/uio.h>
#include <unistd.h>
#include <xcb/xcb.h>
#include <xcb/xcbext.h>
#include <xcb/xinput.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "layer/control/library.hpp"
#include "layer/control/x11_cookie.hpp"

namespace ringside::control {
namespace {

// Its two requests are sent by hand, since many systems and containers lack libxcb-xinput.
xcb_extension_t xinput{"XInputExtension", 0};

constexpr std::size_t deepest_nesting = 64;

struct Free {
  void operator()(void* block) const { std::free(block); }
};
template <typename Reply>
using Owned = std::unique_ptr<Reply, Free>;

bool holds(const std::vector<std::uint32_t>& windows, std::uint32_t window) {
  return std::find(windows.begin(), windows.end(), window) != windows.end();
}

}  // namespace

struct X11Connection::Xcb : Library {
  Xcb() : Library("libxcb.so.1") {}
  ~Xcb() { disconnect(connection); }

  // Null when the request failed, as for a window that has gone.
  template <typename Reply>
  Owned<Reply> reply_to(unsigned sequence) {
    xcb_generic_error_t* error = nullptr;
    Owned<Reply> reply(static_cast<Reply*>(wait_for_reply(connection, sequence, &error)));
    std::free(error);
    return reply;
  }

  template <typename Body>
  unsigned send_xinput(std::uint8_t opcode, Body body, bool has_reply) {
    iovec parts[3] = {{}, {}, {&body, sizeof body}};  // xcb uses the two before ours
    const xcb_protocol_request_t request{1, &xinput, opcode, !has_reply};
    return send_request(connection, has_reply ? XCB_REQUEST_CHECKED : 0, &parts[2], &request);
  }

  xcb_connection_t* open_display() const {
    char* host = nullptr;
    int display = 0;
    const bool named = parse_display(nullptr, &host, &display, nullptr) != 0;
    std::free(host);
    if (!named || std::getenv("XAUTHORITY") != nullptr)
      return connect_to_display_with_auth_info(nullptr, nullptr, nullptr);
    std::string cookie = cookie_from_home(display), kind(cookie.empty() ? "" : cookie_kind);
    xcb_auth_info_t proof{static_cast<int>(kind.size()), kind.data(), static_cast<int>(cookie.size()),
                          cookie.data()};
    return connect_to_display_with_auth_info(nullptr, &proof, nullptr);
  }

  RINGSIDE_IMPORT(xcb_, connect_to_display_with_auth_info);
  RINGSIDE_IMPORT(xcb_, connection_has_error);
  RINGSIDE_IMPORT(xcb_, disconnect);
  RINGSIDE_IMPORT(xcb_, flush);
  RINGSIDE_IMPORT(xcb_, get_extension_data);
  RINGSIDE_IMPORT(xcb_, get_file_descriptor);
  RINGSIDE_IMPORT(xcb_, get_input_focus);
  RINGSIDE_IMPORT(xcb_, get_keyboard_mapping);
  RINGSIDE_IMPORT(xcb_, get_property);
  RINGSIDE_IMPORT(xcb_, get_setup);
  RINGSIDE_IMPORT(xcb_, intern_atom);
  RINGSIDE_IMPORT(xcb_, parse_display);
  RINGSIDE_IMPORT(xcb_, poll_for_event);
  RINGSIDE_IMPORT(xcb_, query_keymap);
  RINGSIDE_IMPORT(xcb_, query_pointer);
  RINGSIDE_IMPORT(xcb_, query_tree);
  RINGSIDE_IMPORT(xcb_, send_request);
  RINGSIDE_IMPORT(xcb_, setup_roots_iterator);
  RINGSIDE_IMPORT(xcb_, wait_for_reply);

  xcb_connection_t* connection = open_display();
  xcb_window_t root = XCB_NONE;
};

X11Connection::X11Connection() : xcb_(std::make_unique<Xcb>()) {
  if (xcb_->connection_has_error(xcb_->connection) != 0)
    throw std::runtime_error("cannot connect to the X server");
  xcb_->root = xcb_->setup_roots_iterator(xcb_->get_setup(xcb_->connection)).data->root;
}

X11Connection::~X11Connection() = default;

int X11Connection::descriptor() const { return xcb_->get_file_descriptor(xcb_->connection); }

void X11Connection::select_raw_keys() {
  const auto* extension = xcb_->get_extension_data(xcb_->connection, &xinput);
  if (extension == nullptr || extension->present == 0) throw std::runtime_error("the X server has no XInput");
  // From version 2.1 raw events also come while the game has grabbed the keyboard.
  const xcb_input_xi_query_version_request_t version{.major_version = 2, .minor_version = 2};
  if (!xcb_->reply_to<xcb_generic_reply_t>(xcb_->send_xinput(XCB_INPUT_XI_QUERY_VERSION, version, true))) {
    throw std::runtime_error("the X server has no XInput 2");
  }
  const struct {
    xcb_input_xi_select_events_request_t request;
    xcb_input_event_mask_t devices;
    std::uint32_t events;
  } selection{{.window = xcb_->root, .num_mask = 1},
              {XCB_INPUT_DEVICE_ALL_MASTER, 1},
              XCB_INPUT_XI_EVENT_MASK_RAW_KEY_PRESS | XCB_INPUT_XI_EVENT_MASK_RAW_KEY_RELEASE};
  xcb_->send_xinput(XCB_INPUT_XI_SELECT_EVENTS, selection, false);
  xcb_->flush(xcb_->connection);
}

std::optional<X11Connection::Event> X11Connection::next_event() {
  while (const Owned<xcb_generic_event_t> event{xcb_->poll_for_event(xcb_->connection)}) {
    if (event->response_type == XCB_MAPPING_NOTIFY) return Event{Event::Kind::keymap_changed};
    if (event->response_type != XCB_GE_GENERIC) continue;
    const auto* key = reinterpret_cast<const xcb_input_raw_key_press_event_t*>(event.get());
    if (key->event_type == XCB_INPUT_RAW_KEY_PRESS) return Event{Event::Kind::press, key->detail};
    if (key->event_type == XCB_INPUT_RAW_KEY_RELEASE) return Event{Event::Kind::release, key->detail};
  }
  if (xcb_->connection_has_error(xcb_->connection) != 0) throw std::runtime_error("the X server has gone");
  return std::nullopt;
}

Keymap X11Connection::keymap() {
  Keymap keymap{};
  const auto reply = xcb_->reply_to<xcb_get_keyboard_mapping_reply_t>(
      xcb_->get_keyboard_mapping(xcb_->connection, keycode_offset, keycodes - keycode_offset).sequence);
  if (!reply) return keymap;
  const auto* symbols = reinterpret_cast<const xcb_keysym_t*>(reply.get() + 1);
  const std::size_t width = reply->keysyms_per_keycode;
  for (std::size_t row = 0; row + keycode_offset < keycodes && (row + 1) * width <= reply->length; ++row) {
    auto& columns = keymap[row + keycode_offset];
    std::copy_n(symbols + row * width, std::min(width, columns.size()), columns.begin());
  }
  return keymap;
}

KeySet X11Connection::keys_down() {
  const auto reply = xcb_->reply_to<xcb_query_keymap_reply_t>(xcb_->query_keymap(xcb_->connection).sequence);
  KeySet down;
  for (std::size_t code = 0; reply && code < keycodes; ++code)
    down[code] = (reply->keys[code / 8] >> code % 8 & 1) != 0;
  return down;
}

// With no window manager, keys go to the window under the pointer.
std::uint32_t X11Connection::focused_window() {
  const auto focus =
      xcb_->reply_to<xcb_get_input_focus_reply_t>(xcb_->get_input_focus(xcb_->connection).sequence);
  if (!focus) return XCB_NONE;
  if (focus->focus != XCB_INPUT_FOCUS_POINTER_ROOT && focus->focus != xcb_->root) return focus->focus;
  xcb_window_t window = xcb_->root;
  for (std::size_t depth = 0; depth < deepest_nesting; ++depth) {
    const auto pointer =
        xcb_->reply_to<xcb_query_pointer_reply_t>(xcb_->query_pointer(xcb_->connection, window).sequence);
    if (!pointer || pointer->child == XCB_NONE) break;
    window = pointer->child;
  }
  return window;
}

X11Connection::Lineage X11Connection::lineage(std::uint32_t window) {
  Lineage windows;
  while (window != XCB_NONE && windows.size() < deepest_nesting) {
    const auto tree =
        xcb_->reply_to<xcb_query_tree_reply_t>(xcb_->query_tree(xcb_->connection, window).sequence);
    if (!tree || window == tree->root) break;
    windows.push_back(window);
    window = tree->parent;
  }
  return windows;
}

std::optional<std::uint32_t> X11Connection::owner_pid(const Lineage& windows) {
  constexpr std::string_view name = "_NET_WM_PID";
  const auto atom = xcb_->reply_to<xcb_intern_atom_reply_t>(
      xcb_->intern_atom(xcb_->connection, 1, name.size(), name.data()).sequence);
  if (!atom) return std::nullopt;
  for (const xcb_window_t window : windows) {
    const auto property = xcb_->reply_to<xcb_get_property_reply_t>(
        xcb_->get_property(xcb_->connection, 0, window, atom->atom, XCB_ATOM_CARDINAL, 0, 1).sequence);
    if (property && property->length == 1) return *reinterpret_cast<const std::uint32_t*>(property.get() + 1);
  }
  return std::nullopt;
}

bool X11Connection::has_focus(const std::vector<std::uint32_t>& windows) {
  const Lineage focused = lineage(focused_window());
  if (focused.empty()) return false;
  return std::any_of(windows.begin(), windows.end(), [&](std::uint32_t window) {
    const Lineage ours = lineage(window);
    if (holds(focused, window) || holds(ours, focused.front())) return true;
    // PIDs repeat across containers, so they decide only when the surface is in none of the game's visible
    // windows: another layer replaced it, or Wine draws off screen.
    return !owner_pid(ours) && owner_pid(focused) == static_cast<std::uint32_t>(getpid());
  });
}

}  // namespace ringside::control
