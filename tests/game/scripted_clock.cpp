#include "tests/game/scripted_clock.hpp"

#include <dlfcn.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "sampler/base/clock.hpp"

namespace ringside::test {
namespace {

const bool scripted = std::getenv("GAME_SCRIPTED_CLOCK") != nullptr;
std::atomic<Nanos> scripted_time{1000 * second};
std::atomic<int> sampler_wakes{0};
constexpr int drawing = -2;
std::atomic<int> hud_waits_on{-1};

template <typename Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

bool on_thread(const char* wanted) {
  char name[16]{};
  prctl(PR_GET_NAME, name);
  return std::strcmp(name, wanted) == 0;
}

bool hud_has_work() {
  pollfd bell{hud_waits_on, POLLIN, 0};
  return poll(&bell, 1, 0) > 0 || hud_waits_on == drawing;
}

}  // namespace

void let_sampler_catch_up() {
  if (!scripted || std::getenv("RINGSIDE") == nullptr) return;
  for (const int wanted = sampler_wakes + 3; sampler_wakes < wanted || hud_has_work();) usleep(100);
}

}  // namespace ringside::test

using namespace ringside;
using namespace ringside::test;

#pragma GCC visibility push(default)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const auto next = real(clock_gettime, "clock_gettime");
  if (!scripted || clock != CLOCK_MONOTONIC) return next(clock, time);
  *time = to_timespec(scripted_time);
  return 0;
}

extern "C" int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  static const auto next = real(clock_nanosleep, "clock_nanosleep");
  if (!scripted || flags != TIMER_ABSTIME) return next(clock, flags, time, left);
  const Nanos until = Nanos{time->tv_sec} * second + time->tv_nsec;
  if (gettid() != getpid()) return usleep(100), 0;
  if (until > scripted_time) scripted_time = until;
  return 0;
}

// The sampler's sleep is cut short, since the script runs faster than real time.
extern "C" int ppoll(pollfd* descriptors, nfds_t count, const timespec* timeout, const sigset_t* mask) {
  static const auto next = real(ppoll, "ppoll");
  if (scripted && on_thread("ringside-hud")) {
    hud_waits_on = descriptors[0].fd;
    const int result = next(descriptors, count, timeout, mask);
    hud_waits_on = drawing;
    return result;
  }
  if (!scripted || !on_thread("ringside-sample")) return next(descriptors, count, timeout, mask);
  ++sampler_wakes;
  const timespec brief = to_timespec(100 * microsecond);
  return next(descriptors, count, &brief, mask);
}
#pragma GCC visibility pop
