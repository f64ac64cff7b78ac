#include "tools/monitor/signals.hpp"

#include <poll.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "tools/counters/trace/instance.hpp"

namespace ringside::tools {

Signals::Signals() {
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int number : {SIGINT, SIGTERM, SIGWINCH}) sigaddset(&wanted, number);
  // A blocked signal arrives even if it is ignored, which would undo nohup.
  struct sigaction hangup {};
  if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN) sigaddset(&wanted, SIGHUP);
  signals_ = Descriptor(signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals_) throw std::system_error(errno, std::generic_category(), "signalfd");
  sigaddset(&wanted, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &wanted, &previous_);
}

Signals::~Signals() {
  // A second Ctrl+C that is still pending must not turn a clean end into a failure.
  for (signalfd_siginfo signal{}; read(signals_.get(), &signal, sizeof signal) > 0;) continue;
  sigset_t pending;
  if (sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1) counters::TraceInstance::close_all();
  pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
}

Signals::Event Signals::wait(Nanos deadline, int input) {
  for (;;) {
    std::array<pollfd, 2> watched{{{signals_.get(), POLLIN, 0}, {input, POLLIN, 0}}};
    const timespec timeout = to_timespec(std::max<Nanos>(deadline - now(), 0));
    if (ppoll(watched.data(), watched.size(), &timeout, nullptr) == 0) return Event::deadline;
    if (signalfd_siginfo signal{};
        watched[0].revents != 0 && read(signals_.get(), &signal, sizeof signal) > 0) {
      return signal.ssi_signo == SIGWINCH ? Event::resize : Event::quit;
    }
    if ((watched[1].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0) return Event::quit;
    if (watched[1].revents != 0) return Event::input;
  }
}

}  // namespace ringside::tools
