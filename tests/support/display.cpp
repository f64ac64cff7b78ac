#include "tests/support/display.hpp"

#include <csignal>
#include <stdexcept>

#include "sampler/base/text.hpp"

namespace ringside::test {

Display::Display(int width, int height)
    : server_({"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0",
               text("{}x{}x24", width, height)}) {
  if (!eventually([this] { return server_.out().ends_with('\n'); })) {
    throw std::runtime_error("Xvfb did not start: " + server_.err());
  }
  name_ = text(":{}", trim(server_.out()));
}

Display::~Display() {
  // Asked politely, it removes its socket.
  server_.send_signal(SIGCONT);
  server_.send_signal(SIGTERM);
  server_.wait(5 * second);
}

}  // namespace ringside::test
