#include "tests/control/compositor.hpp"

#include <sys/mman.h>
#include <sys/socket.h>
#include <wayland-client.h>
#include <wayland-server.h>
#include <xkbcommon/xkbcommon.h>

#include <cstdlib>

#include "sampler/base/descriptor.hpp"

namespace ringside::test {
namespace {

using Seat = Compositor::Seat;

Seat& seat_of(wl_resource* resource) { return *static_cast<Seat*>(wl_resource_get_user_data(resource)); }
void destroy(wl_client*, wl_resource* resource) { wl_resource_destroy(resource); }

void send_keymap(wl_resource* keyboard) {
  const std::string& keymap = seat_of(keyboard).keymap;
  const Descriptor file(memfd_create("keymap", MFD_CLOEXEC));
  const auto size = write(file.get(), keymap.c_str(), keymap.size() + 1);
  wl_keyboard_send_keymap(keyboard, WL_KEYBOARD_KEYMAP_FORMAT_XKB_V1, file.get(), size);
}

void send_capabilities(wl_resource* binding) {
  wl_seat_send_capabilities(
      binding, seat_of(binding).has_keyboard ? WL_SEAT_CAPABILITY_KEYBOARD : WL_SEAT_CAPABILITY_POINTER);
}

void get_keyboard(wl_client* client, wl_resource* binding, std::uint32_t id) {
  static constexpr struct wl_keyboard_interface requests { destroy };
  Seat& seat = seat_of(binding);
  if (!seat.has_keyboard) return wl_resource_post_error(binding, 0, "the seat has no keyboard");
  wl_resource* keyboard =
      wl_resource_create(client, &::wl_keyboard_interface, wl_resource_get_version(binding), id);
  wl_resource_set_implementation(keyboard, &requests, &seat,
                                 [](wl_resource* gone) { std::erase(seat_of(gone).keyboards, gone); });
  seat.keyboards.push_back(keyboard);
  send_keymap(keyboard);
  if (wl_resource_get_version(keyboard) >= WL_KEYBOARD_REPEAT_INFO_SINCE_VERSION)
    wl_keyboard_send_repeat_info(keyboard, 25, 600);
}

void bind_seat(wl_client* client, void* seat, std::uint32_t version, std::uint32_t id) {
  static constexpr struct wl_seat_interface requests { .get_keyboard = get_keyboard, .release = destroy };
  wl_resource* binding = wl_resource_create(client, &::wl_seat_interface, static_cast<int>(version), id);
  wl_resource_set_implementation(binding, &requests, seat,
                                 [](wl_resource* gone) { std::erase(seat_of(gone).bindings, gone); });
  seat_of(binding).bindings.push_back(binding);
  seat_of(binding).bound_version = version;
  send_capabilities(binding);
  if (version >= WL_SEAT_NAME_SINCE_VERSION) wl_seat_send_name(binding, "seat");
}

}  // namespace

void Seat::plug_keyboard(bool plugged) {
  has_keyboard = plugged;
  for (wl_resource* binding : bindings) send_capabilities(binding);
}

void Seat::set_layout(const char* layout, const char* option) {
  xkb_context* context = xkb_context_new(XKB_CONTEXT_NO_ENVIRONMENT_NAMES);
  const xkb_rule_names names{.layout = layout, .options = option};
  xkb_keymap* compiled = xkb_keymap_new_from_names(context, &names, XKB_KEYMAP_COMPILE_NO_FLAGS);
  char* source = xkb_keymap_get_as_string(compiled, XKB_KEYMAP_FORMAT_TEXT_V1);
  keymap = source;
  std::free(source);
  xkb_keymap_unref(compiled);
  xkb_context_unref(context);
  for (wl_resource* keyboard : keyboards) send_keymap(keyboard);
}

void Seat::focus(bool focused, const std::vector<std::uint32_t>& keys_down) const {
  wl_array keys{keys_down.size() * sizeof(std::uint32_t), 0, const_cast<std::uint32_t*>(keys_down.data())};
  for (wl_resource* keyboard : keyboards) {
    if (!focused) wl_keyboard_send_leave(keyboard, 1, compositor.surface_);
    if (focused) wl_keyboard_send_enter(keyboard, 1, compositor.surface_, &keys);
    if (focused) wl_keyboard_send_modifiers(keyboard, 1, 0, 0, 0, 0);
  }
}

void Seat::key(int code, bool down) const {
  for (wl_resource* keyboard : keyboards) wl_keyboard_send_key(keyboard, 1, 0, code, down ? 1 : 0);
}

void Seat::remove() { wl_global_destroy(std::exchange(global, nullptr)); }

Compositor::Compositor() : server_(wl_display_create()) {
  int ends[2] = {};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  peer_ = wl_client_create(server_, ends[0]);
  client = wl_display_connect_to_fd(ends[1]);
  // Both ends make the surface by hand, which saves a wl_compositor.
  games_surface_ = wl_proxy_create(reinterpret_cast<wl_proxy*>(client), &::wl_surface_interface);
  surface_ = wl_resource_create(peer_, &::wl_surface_interface, 1, wl_proxy_get_id(games_surface_));
}

Compositor::~Compositor() {
  if (client != nullptr) disconnect_client();
  wl_display_destroy_clients(server_);
  wl_display_destroy(server_);
}

Seat& Compositor::add_seat(bool has_keyboard, int version) {
  Seat& seat = seats_.emplace_back(Seat{*this, has_keyboard});
  seat.set_layout("us", "");
  seat.global = wl_global_create(server_, &::wl_seat_interface, version, &seat, bind_seat);
  return seat;
}

void Compositor::send_events() const { wl_display_flush_clients(server_); }

void Compositor::exchange() const {
  wl_display_flush(client);
  wl_event_loop_dispatch(wl_display_get_event_loop(server_), 0);
  send_events();
  // One read ends at a message that carries a descriptor.
  for (int reads = 0; reads < 4; ++reads) {
    if (wl_display_prepare_read(client) == 0) wl_display_read_events(client);
    wl_display_dispatch_pending(client);
  }
}

void Compositor::disconnect_client() {
  wl_proxy_destroy(games_surface_);
  wl_display_disconnect(std::exchange(client, nullptr));
}

}  // namespace ringside::test
