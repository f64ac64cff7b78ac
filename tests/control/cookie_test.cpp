#include <doctest/doctest.h>

#include <csignal>
#include <cstdlib>

#include "layer/control/x11_connection.hpp"
#include "sampler/base/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/skip.hpp"

using namespace ringside;
using namespace ringside::test;

TEST_CASE("without XAUTHORITY, the display's cookie is taken from the home folder") {
  if (lacks_program("xauth") || lacks_program("Xvfb")) return;
  const TempFolder home;
  const std::string right(32, 'a'), wrong(32, 'b');
  const auto add = [](const std::string& file, const std::string& display, const std::string& cookie) {
    REQUIRE(run({"xauth", "-f", file, "add", display, ".", cookie}).exit_code == 0);
  };
  add(home / "server", ":0", right);
  Process server({"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-auth", home / "server"});
  REQUIRE(eventually([&] { return server.out().ends_with('\n'); }));
  const std::string display = text(":{}", trim(server.out()));
  const char* own_home = std::getenv("HOME");
  const std::string home_before = own_home != nullptr ? own_home : "/";
  setenv("DISPLAY", display.c_str(), 1);
  setenv("HOME", home.path().c_str(), 1);
  unsetenv("XAUTHORITY");

  add(home / ".Xauthority", ":9999", wrong);
  CHECK_THROWS(control::X11Connection());
  add(home / ".Xauthority", display, right);
  CHECK_NOTHROW(control::X11Connection());

  setenv("HOME", home_before.c_str(), 1);
  server.send_signal(SIGTERM);
  server.wait();
}
