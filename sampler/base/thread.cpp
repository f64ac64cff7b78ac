#include "sampler/base/thread.hpp"

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/eventfd.h>

#include <clocale>
#include <csignal>
#include <cstring>
#include <system_error>

#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

// A new thread inherits its creator's signal mask.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t asynchronous;
    sigfillset(&asynchronous);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
      sigdelset(&asynchronous, fault);
    pthread_sigmask(SIG_BLOCK, &asynchronous, &previous_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

void leave_creators_settings() {
  const sched_param ordinary{};
  pthread_setschedparam(pthread_self(), SCHED_OTHER, &ordinary);
  cpu_set_t every_cpu;
  std::memset(&every_cpu, 0xff, sizeof every_cpu);
  sched_setaffinity(0, sizeof every_cpu, &every_cpu);
  // Libraries that call printf or strtod must not see the game's decimal comma.
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  uselocale(plain);
}

}  // namespace

std::thread start_thread(const std::string& job, std::function<void()> body) {
  const SignalsBlocked blocked;
  return std::thread([name = ("ringside-" + job).substr(0, 15), work = std::move(body)] {
    pthread_setname_np(pthread_self(), name.c_str());
    leave_creators_settings();
    try {
      work();
    } catch (const std::exception& error) {
      log::warn(text("{} stopped: {}", name, error.what()));
    }
  });
}

Doorbell::Doorbell() : event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!event_) throw std::system_error(errno, std::generic_category(), "eventfd");
}

void Doorbell::ring() noexcept { eventfd_write(event_.get(), 1); }

void Doorbell::stop() noexcept {
  stopped_.store(true, std::memory_order_release);
  ring();
}

bool Doorbell::wait(Nanos timeout) {
  if (stopped()) return false;
  pollfd rung{event_.get(), POLLIN, 0};
  const timespec limit = to_timespec(timeout);
  eventfd_t count = 0;
  if (ppoll(&rung, 1, timeout < 0 ? nullptr : &limit, nullptr) > 0) eventfd_read(event_.get(), &count);
  return !stopped();
}

Worker::Worker(const std::string& job, std::function<void(Doorbell&)> body)
    : thread_(start_thread(job, [this, work = std::move(body)] { work(doorbell_); })) {}

Worker::~Worker() {
  doorbell_.stop();
  thread_.join();
}

}  // namespace ringside
