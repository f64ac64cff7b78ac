#pragma once

#include <csignal>

#include "sampler/base/clock.hpp"
#include "sampler/base/descriptor.hpp"

namespace ringside::tools {

// Turns the signals that end a command, and a terminal's change of size, into results of wait().
// SIGPIPE is held back until the command has cleaned up, when this is destroyed.
class Signals {
 public:
  enum class Event { deadline, input, resize, quit };

  Signals();
  ~Signals();

  // Until `deadline` on the monotonic clock, a signal, or something to read from `input`.
  Event wait(Nanos deadline, int input = -1);

 private:
  sigset_t previous_{};
  Descriptor signals_;
};

}  // namespace ringside::tools
