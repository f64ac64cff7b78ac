#include <atomic>
#include <cstdio>
#include <tuple>
#include <utility>

#include "tests/shim/shim.hpp"

namespace ringside::test::shim {
namespace {

// The call that the game is making on this thread, until it has reached the lower layer.
thread_local const char* games_call = nullptr;

// exit() destroys its caller's thread-local objects before it runs any handler.
thread_local bool exiting = false;
struct ExitWatch {
  ~ExitWatch() { exiting = true; }
};

void check_own_call(std::string_view name, const void* handle) {
  const bool foreign_queue = name.starts_with("Queue") && handle != GamesCall::handle && !destroying_device;
  if (foreign_queue || exiting)
    std::fputs(
        text("shim: misuse: {} {}\n", name, exiting ? "at exit" : "outside the game's call on that queue")
            .c_str(),
        stderr);
}

}  // namespace

VkResult failure_for(std::string_view name, bool ours) {
  static const std::string failing = options().word("fail");
  static const std::int64_t fail_at = options().number("fail_at"),
                            lose_at = options().number("lose_at", INT64_MAX);
  static std::atomic<std::int64_t> tries{0}, submits{0};
  if (ours && name == failing && ++tries == fail_at) {
    log_line("injected");
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  static const bool refusing = options().has("refuse_submits");
  static std::atomic<int> games_submits{0};
  if (refusing && !ours && name == "QueueSubmit" && ++games_submits % 5 == 0)
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  const bool submitting = name.starts_with("QueueSubmit");
  const bool can_be_lost = submitting || name == "QueuePresentKHR" || name == "AcquireNextImageKHR" ||
                           name == "GetFenceStatus" || name == "GetQueryPoolResults" ||
                           name == "WaitForFences";
  return (submitting ? ++submits : submits.load()) >= lose_at && can_be_lost ? VK_ERROR_DEVICE_LOST
                                                                             : VK_SUCCESS;
}

namespace {

template <typename Last>
void name_result(std::string_view name, bool ours, Last last) {
  if constexpr (std::is_same_v<Last, VkSemaphore*> || std::is_same_v<Last, VkFence*> ||
                std::is_same_v<Last, VkCommandBuffer*>) {
    if (name.starts_with("Create") || name.starts_with("Allocate")) name_object(bits_of(*last), ours);
  }
}

template <Level level, auto member>
struct Wrapper;
template <Level level, typename Result, typename Handle, typename... Arguments,
          Result (*vk::DeviceCalls::*member)(Handle, Arguments...)>
struct Wrapper<level, member> {
  static inline const char* name = nullptr;

  static Result call(Handle handle, Arguments... arguments) {
    const auto next = device_of(level, handle).calls.*member;
    if constexpr (level == upper) {
      static thread_local const ExitWatch watch;
      games_call = name;
      const GamesCall current(handle);
      return next(handle, arguments...);
    } else {
      const bool ours = games_call == nullptr || std::string_view(games_call) != name;
      if (!ours) games_call = nullptr;
      if (ours) check_own_call(name, handle);
      static const bool logging = options().has("log");
      if (logging) log_line(text("{} {}{}", ours ? "ours" : "game", name, details(handle, arguments...)));
      if constexpr (std::is_void_v<Result>) {
        next(handle, arguments...);
      } else {
        if (const VkResult failure = failure_for(name, ours); failure != VK_SUCCESS) return failure;
        const VkResult result = next(handle, arguments...);
        if (logging)
          name_result(name, ours, std::get<sizeof...(Arguments)>(std::tuple(handle, arguments...)));
        return result;
      }
    }
  }
};

template <Level level>
void add_wrappers(EntryPoints& table) {
#define WRAP(function)                                          \
  Wrapper<level, &vk::DeviceCalls::function>::name = #function; \
  table["vk" #function] =                                       \
      reinterpret_cast<PFN_vkVoidFunction>(Wrapper<level, &vk::DeviceCalls::function>::call);
  RINGSIDE_DEVICE_CALLS(WRAP)
}

// As frame generation does.
template <Level level>
VkResult present_twice(VkQueue queue, const VkPresentInfoKHR* info) {
  const vk::Context& vk = device_of(level, queue).next;
  const VkResult result = vk.QueuePresentKHR(queue, info);
  vk::Objects objects(vk);
  const VkFence acquired = objects.fence();
  std::uint32_t image = 0;
  vk.AcquireNextImageKHR(vk.device, info->pSwapchains[0], UINT64_MAX, VK_NULL_HANDLE, acquired, &image);
  vk.WaitForFences(vk.device, 1, &acquired, VK_TRUE, UINT64_MAX);
  const VkPresentInfoKHR again{
      VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 0, nullptr, 1, info->pSwapchains, &image};
  vk.QueuePresentKHR(queue, &again);
  return result;
}

VkResult present_with_results(VkQueue queue, const VkPresentInfoKHR* info) {
  static int presents = 0;
  const auto code =
      ++presents % 5 == 0 ? static_cast<VkResult>(options().number("present_result")) : VK_SUCCESS;
  if (code == VK_ERROR_OUT_OF_HOST_MEMORY || code == VK_ERROR_OUT_OF_DEVICE_MEMORY) return code;
  device_of(lower, queue).next.QueuePresentKHR(queue, info);
  if (info->pResults != nullptr) info->pResults[info->swapchainCount - 1] = code;
  return code;
}

}  // namespace

void add_device_calls(Level level, EntryPoints& table) {
  (level == upper ? add_wrappers<upper> : add_wrappers<lower>)(table);
}

void replace_presents(Level level, Device& device) {
  if (level == lower && options().has("present_result")) device.calls.QueuePresentKHR = present_with_results;
  if (options().word("double") != (level == upper ? "upper" : "lower")) return;
  device.calls.QueuePresentKHR = level == upper ? present_twice<upper> : present_twice<lower>;
}

}  // namespace ringside::test::shim
