#pragma once

#include "tests/support/display.hpp"
#include "tests/support/paths.hpp"

namespace ringside::test {

// A Wayland compositor in a window of an X server, from which it takes its keys.
class Weston {
 public:
  explicit Weston(const Display& display, bool with_xwayland = false);
  ~Weston();

  Environment environment() const;  // for a program that is to use Wayland alone
  std::string x11_display() const;  // XWayland's

 private:
  TempFolder runtime_;
  Process server_;
};

}  // namespace ringside::test
