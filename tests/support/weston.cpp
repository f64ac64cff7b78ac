#include "tests/support/weston.hpp"

#include <csignal>
#include <stdexcept>

namespace ringside::test {
namespace {

constexpr std::string_view xwayland_ready = "xserver listening on display ";

Words command(bool with_xwayland) {
  Words words{"weston",       "--backend=x11-backend.so", "--use-pixman",
              "--no-config",  "--shell=kiosk-shell.so",   "--width=640",
              "--height=640", "--socket=wayland"};
  if (with_xwayland) words.emplace_back("--xwayland");
  return words;
}

}  // namespace

Weston::Weston(const Display& display, bool with_xwayland)
    : server_(command(with_xwayland),
              {{"DISPLAY", display.name()}, {"XDG_RUNTIME_DIR", runtime_.path()}, {"WAYLAND_DISPLAY", {}}}) {
  const auto ready = [&] {
    return fs::exists(runtime_ / "wayland") && (!with_xwayland || contains(server_.err(), xwayland_ready));
  };
  if (!eventually(ready)) throw std::runtime_error("Weston did not start: " + server_.err());
}

Weston::~Weston() {
  // Asked politely, it removes XWayland's socket and lock.
  server_.send_signal(SIGTERM);
  server_.wait(5 * second);
}

Environment Weston::environment() const {
  return {{"XDG_RUNTIME_DIR", runtime_.path()}, {"WAYLAND_DISPLAY", "wayland"}, {"DISPLAY", {}}};
}

std::string Weston::x11_display() const {
  const std::string log = server_.err();
  const std::size_t begin = log.find(xwayland_ready) + xwayland_ready.size();
  return log.substr(begin, log.find('\n', begin) - begin);
}

}  // namespace ringside::test
