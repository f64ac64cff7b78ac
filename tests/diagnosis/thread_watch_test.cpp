#include "sampler/thread_watch.hpp"

#include <doctest/doctest.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <thread>
#include <utility>

#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/skip.hpp"

namespace ringside::test {
namespace {

TEST_CASE("two threads that share a core are each seen waiting for it") {
  if (lacks(fs::exists("/proc/self/schedstat"), "a kernel with scheduler statistics")) return;
  cpu_set_t core;
  CPU_ZERO(&core);
  CPU_SET(sched_getcpu(), &core);
  std::atomic<bool> done = false;
  std::atomic<std::int32_t> watched = 0;
  const auto spin = [&] {
    sched_setaffinity(0, sizeof core, &core);
    watched = gettid();
    while (!done) {
    }
  };
  std::thread one(spin), other(spin);

  ThreadWatch watch;
  std::vector<ThreadLoad> loads;
  Nanos cpu = 0, starved = 0;
  CHECK(eventually([&] {
    watch.sample(now(), loads);
    for (const ThreadLoad& load : std::exchange(loads, {}))
      if (load.thread == watched) cpu += load.cpu, starved += load.starved;
    return cpu > 200 * millisecond;
  }));
  done = true;
  one.join();
  other.join();
  CHECK(starved > cpu / 3);
}

}  // namespace
}  // namespace ringside::test
