#include "tests/fake_driver/driver.hpp"

#include <dlfcn.h>
#include <poll.h>

#include <cstdio>

namespace ringside::test::fake {
namespace {

// A program that watches what Ringside's hooks do defines this, to leave the driver's doings out.
void tell_program(int depth_change) {
  static const auto listener = reinterpret_cast<void (*)(int)>(dlsym(RTLD_DEFAULT, "fake_driver_depth"));
  if (listener != nullptr) listener(depth_change);
}

bool start(Queue& queue, const Job& job) {
  Nanos ready = job.submitted;
  for (const Point wait : job.waits) ready = std::max(ready, wait.semaphore->time_of(wait.value));
  if (ready == never) return false;
  if (job.when_ready) {
    job.when_ready(std::max(ready, queue.free_at));
    return true;
  }
  Nanos time = std::max(ready, queue.free_at);
  bool first = true;
  for (CommandBuffer* buffer : job.buffers) {
    for (const Command& command : buffer->commands) {
      time += command.duration;
      const bool ahead = config().run_ahead && command.timestamp != nullptr && std::exchange(first, false);
      if (command.effect) queue.effects.emplace_back(ahead ? ready : time, command.effect);
    }
  }
  const Nanos retired = time + config().retire_time;
  for (CommandBuffer* buffer : job.buffers) {
    buffer->busy_until = retired;
    buffer->pool->busy_until = std::max(buffer->pool->busy_until, retired);
    for (const Command& command : buffer->commands) {
      if (command.timestamp != nullptr) command.timestamp->busy_until = retired;
    }
  }
  for (const Point signal : job.signals) signal.semaphore->reach(signal.value, time);
  if (job.fence != nullptr) job.fence->busy_until = job.fence->signalled_at = retired;
  queue.free_at = time;
  return true;
}

}  // namespace

Config::Config()
    : families(options.word("families", "gct")),
      started(now()),
      buffer_cost(options.number("buffer_cost_us") * microsecond),
      draw_time(options.number("hud_us") * microsecond),
      retire_time(options.number("retire_us") * microsecond),
      vsync_period(options.has("vsync_hz") ? second / options.number("vsync_hz") : 0),
      run_ahead(options.has("run_ahead")) {}

const Config& config() {
  static const auto* const only = new Config;
  return *only;
}

void misuse(std::string_view what) { std::fputs(text("fake driver: misuse: {}\n", what).c_str(), stderr); }

void spin(Nanos time) {
  // A scripted clock moves only when its program sleeps.
  static const bool scripted = std::getenv("GAME_SCRIPTED_CLOCK") != nullptr;
  if (time <= 0) return;
  if (scripted) return sleep_until(now() + time);
  for (const Nanos end = read_clock(CLOCK_THREAD_CPUTIME_ID) + time;
       read_clock(CLOCK_THREAD_CPUTIME_ID) < end;) {
  }
}

void sleep_until(Nanos time) {
  const timespec until = to_timespec(time);
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr) == EINTR) {
  }
}

std::uint64_t gpu_ticks(Nanos time) {
  const Options& options = config().options;
  static const Nanos period_ps = options.number("period_ps", 1000), drift = options.number("drift_ppm");
  static const Nanos wrap_in = options.number("wrap_in_ms", -1000) * millisecond,
                     bits = options.number("bits", 64);
  static const Nanos jump_at = options.number("jump_at_ms", never / millisecond) * millisecond;
  Nanos elapsed = time - config().started;
  if (elapsed >= jump_at) elapsed += 3600 * second;
  const auto ticks =
      static_cast<std::uint64_t>((elapsed + elapsed / 1000 * drift / 1000 - wrap_in) * 1000 / period_ps);
  return bits == 64 ? ticks : ticks & ((std::uint64_t{1} << bits) - 1);
}

void Semaphore::reach(std::uint64_t value, Nanos time) {
  reached[value] = busy_until = time;
  for (const Nanos past = now(); reached.size() > 1 && std::next(reached.begin())->second < past - second;) {
    reached.erase(reached.begin());
  }
  if (!timeline && reached.size() > 64) reached.erase(reached.begin());
}

Point wait_point(VkSemaphore handle, std::uint64_t value) {
  auto* semaphore = object_of<Semaphore>(handle);
  if (semaphore->timeline) return {semaphore, value};
  if (semaphore->waits == semaphore->signals) misuse("a wait on a binary semaphore with no signal");
  return {semaphore, semaphore->waits = semaphore->signals};
}

Point signal_point(VkSemaphore handle, std::uint64_t value) {
  auto* semaphore = object_of<Semaphore>(handle);
  if (semaphore->timeline) return {semaphore, value};
  if (semaphore->waits != semaphore->signals) misuse("a second signal on a binary semaphore");
  return {semaphore, ++semaphore->signals};
}

void Device::run() {
  for (bool progress = true; std::exchange(progress, false);) {
    for (Queue& queue : queues) {
      for (; !queue.waiting.empty() && start(queue, queue.waiting.front()); progress = true)
        queue.waiting.pop_front();
    }
  }
  const Nanos time = now();
  for (Queue& queue : queues) {
    for (auto& effects = queue.effects; !effects.empty() && effects.front().first <= time;
         effects.pop_front()) {
      effects.front().second(effects.front().first);
    }
  }
}

InDriver::InDriver(Device& device) : device_(device) {
  tell_program(1);
  device_.mutex.lock();
  device_.run();
}

InDriver::~InDriver() {
  device_.run();
  device_.mutex.unlock();
  tell_program(-1);
}

void InDriver::destroy(Object* object) {
  if (object == nullptr) return;
  if (!device_.objects.contains(object)) return misuse("an object destroyed twice, or on the wrong device");
  if (object->busy_until > now()) misuse("an object destroyed while in use");
  device_.run();
  device_.objects.erase(object);
}

bool InDriver::wait(const std::function<Nanos()>& when, std::uint64_t timeout) {
  const Nanos deadline = now() + static_cast<Nanos>(std::min<std::uint64_t>(timeout, 3600 * second));
  for (Nanos time = when(); time > now(); time = when()) {
    if (now() >= deadline) return false;
    device_.mutex.unlock();
    if (time != never) {
      sleep_until(std::min(time, deadline));
    } else {
      poll(nullptr, 0, 1);  // another thread has to act first
    }
    device_.mutex.lock();
  }
  return true;
}

OnQueue::OnQueue(VkQueue handle) : queue(*reinterpret_cast<Queue*>(handle)) {
  constexpr VkDeviceQueueCreateFlags internally_synchronised = 4;
  if (++queue.callers > 1 && (queue.flags & internally_synchronised) == 0) misuse("two threads on one queue");
}

}  // namespace ringside::test::fake

extern "C" {

__attribute__((visibility("default"))) VkResult vk_icdNegotiateLoaderICDInterfaceVersion(
    std::uint32_t* pVersion) {
  *pVersion = std::min(*pVersion, 5U);
  return VK_SUCCESS;
}

__attribute__((visibility("default"))) PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance /*instance*/,
                                                                                    const char* pName) {
  using namespace ringside::test;
  static const auto* const functions = [] {
    auto* table = new EntryPoints;
    for (const auto add :
         {fake::add_instance_functions, fake::add_object_functions, fake::add_command_functions,
          fake::add_queue_functions, fake::add_swapchain_functions}) {
      add(*table);
    }
    return table;
  }();
  const auto found = functions->find(pName);
  return found != functions->end() ? found->second : nullptr;
}
}
