#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <vector>

struct wl_display;
struct wl_global;
struct wl_resource;
struct wl_client;
struct wl_proxy;

namespace ringside::test {

// A Wayland compositor with one client, whose seats come and go as a test says. It has no thread: messages
// move only in exchange().
class Compositor {
 public:
  struct Seat {
    void plug_keyboard(bool plugged);
    void set_layout(const char* layout, const char* option);
    void focus(bool focused, const std::vector<std::uint32_t>& keys_down = {}) const;
    void key(int code, bool down) const;
    void remove();

    Compositor& compositor;
    bool has_keyboard = true;
    wl_global* global = nullptr;
    std::string keymap;
    std::vector<wl_resource*> bindings, keyboards;
    std::uint32_t bound_version = 0;
  };

  Compositor();
  ~Compositor();

  Seat& add_seat(bool has_keyboard = true, int version = 7);

  // Delivers the client's requests, then reads the answers and dispatches its default queue, as a game does.
  void exchange() const;
  void send_events() const;
  void disconnect_client();

  wl_display* client = nullptr;

 private:
  wl_display* server_;
  wl_client* peer_ = nullptr;
  wl_resource* surface_ = nullptr;
  wl_proxy* games_surface_ = nullptr;
  std::list<Seat> seats_;
};

}  // namespace ringside::test
