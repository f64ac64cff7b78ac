// Counts what Ringside's submit, acquire and present hooks do on the game's thread, apart from the driver's
// own doings. Says the longest run of frames in which they did not allocate, lock or make a system call,
// other than one read of the thread's CPU clock.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <ucontext.h>

#include <csignal>
#include <cstdio>

#include "tests/game/window.hpp"

namespace {

thread_local bool in_call = false;
thread_local int driver_depth = 0;
volatile char system_calls_trap = 0;
volatile int offences = 0, cpu_clock_reads = 0;

bool watching() { return in_call && driver_depth == 0; }
void note_offence() { offences = offences + (watching() ? 1 : 0); }

// The call is refused, and the trap is lifted so that the handler can return.
void on_system_call(int, siginfo_t*, void* context) {
  system_calls_trap = 0;
  offences = offences + 1;
#if defined(__x86_64__)
  static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP] -= 2;  // to make it again
#else
  static_cast<void>(context);
#endif
}

template <typename Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

template <typename Function, typename... Arguments>
VkResult watched(Function* function, Arguments... arguments) {
  system_calls_trap = in_call = true;
  const VkResult result = function(arguments...);
  system_calls_trap = in_call = false;
  return result;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void __libc_free(void*);
void* malloc(std::size_t size) noexcept { return note_offence(), __libc_malloc(size); }
void* calloc(std::size_t count, std::size_t size) noexcept {
  return note_offence(), __libc_calloc(count, size);
}
void* realloc(void* old, std::size_t size) noexcept { return note_offence(), __libc_realloc(old, size); }
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return note_offence(), __libc_memalign(alignment, size);
}
void free(void* old) noexcept { note_offence(), __libc_free(old); }

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  static decltype(&pthread_mutex_lock) next = nullptr;
  if (next == nullptr) next = real(pthread_mutex_lock, "pthread_mutex_lock");
  return note_offence(), next(mutex);
}

// Whether the monotonic clock needs a system call depends on the machine, not on us.
int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static const auto next = real(clock_gettime, "clock_gettime");
  if (!watching()) return next(clock, time);
  if (clock != CLOCK_MONOTONIC) cpu_clock_reads = cpu_clock_reads + 1;
  system_calls_trap = 0;
  const int result = next(clock, time);
  system_calls_trap = 1;
  return result;
}

void fake_driver_depth(int change) {
  driver_depth += change;
  if (in_call) system_calls_trap = watching();
}

VkResult vkQueueSubmit(VkQueue queue, std::uint32_t submitCount, const VkSubmitInfo* pSubmits,
                       VkFence fence) {
  static const auto next = real(vkQueueSubmit, "vkQueueSubmit");
  return watched(next, queue, submitCount, pSubmits, fence);
}

VkResult vkQueueSubmit2(VkQueue queue, std::uint32_t submitCount, const VkSubmitInfo2* pSubmits,
                        VkFence fence) {
  static const auto next = real(vkQueueSubmit2, "vkQueueSubmit2");
  return watched(next, queue, submitCount, pSubmits, fence);
}

VkResult vkQueuePresentKHR(VkQueue queue, const VkPresentInfoKHR* pPresentInfo) {
  static const auto next = real(vkQueuePresentKHR, "vkQueuePresentKHR");
  return watched(next, queue, pPresentInfo);
}

VkResult vkAcquireNextImageKHR(VkDevice device, VkSwapchainKHR swapchain, std::uint64_t timeout,
                               VkSemaphore semaphore, VkFence fence, std::uint32_t* pImageIndex) {
  static const auto next = real(vkAcquireNextImageKHR, "vkAcquireNextImageKHR");
  return watched(next, device, swapchain, timeout, semaphore, fence, pImageIndex);
}
}
#pragma GCC visibility pop

int main() try {
  using namespace ringside;
  struct sigaction trap {};
  trap.sa_sigaction = on_system_call;
  trap.sa_flags = SA_SIGINFO;
  sigaction(SIGSYS, &trap, nullptr);
  test::Stage stage({});
  test::Window window(stage);
  if (prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0, 0, &system_calls_trap) != 0)
    return std::puts("unsupported"), 0;

  int quiet = 0, longest = 0, noisy = 0;
  for (int frame = 0; frame < 5000 && longest < 600; ++frame) {
    offences = 0;
    cpu_clock_reads = 0;
    for (int i = 0; i < 9; ++i) {
      const VkCommandBuffer work = stage.work(i % 2, 10 * microsecond);
      vk::submit(stage.queues[i % 2], {{work}});
      const VkCommandBufferSubmitInfo entry{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, work};
      const VkSubmitInfo2 batch{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 0, nullptr, 1, &entry};
      vk::check(vkQueueSubmit2(stage.queues[i % 2], 1, &batch, VK_NULL_HANDLE), "submitting");
    }
    window.frame();
    quiet = offences == 0 && cpu_clock_reads <= 1 ? quiet + 1 : 0;
    noisy += quiet == 0 ? 1 : 0;
    longest = std::max(longest, quiet);
    test::idle_for(5 * millisecond);
  }
  std::printf("%d %d\n", longest, noisy);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
