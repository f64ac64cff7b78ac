#pragma once

#include <memory>
#include <string>

#include "layer/loader/handle_table.hpp"
#include "overlay/vulkan/objects.hpp"
#include "tests/fake_driver/entry_points.hpp"
#include "tests/fake_driver/options.hpp"

// Two test layers, one each side of Ringside. The upper one notes which call the game is making, so that the
// lower one can tell Ringside's own calls from those that it forwards. They report on stderr a call of
// Ringside's on a queue that the game is not calling on, or from a thread that is exiting. SHIM holds
// key=value words:
//   log=FILE             a line for each device call that reaches the driver
//   fail=NAME fail_at=N  Ringside's Nth own call of that name fails, for want of memory
//   lose_at=N            from the Nth submit of anyone's, the device is lost
//   refuse_submits       every fifth vkQueueSubmit of the game's fails, for want of memory
//   present_result=CODE  every fifth present returns it
//   double=upper|lower   that layer presents twice for each of the game's presents
//   compute_only         no queue family has graphics
//   screen=FOLDER        replaces the driver's swapchains with plain images of any format, and saves each
//                        window's last present as FOLDER/<number>
namespace ringside::test::shim {

enum Level { upper, lower };

const Options& options();

struct Device {
  vk::Context next;
  vk::DeviceCalls calls;  // `next`, with the shim's replacements
  PFN_vkGetDeviceProcAddr get_next = nullptr;
  VkQueue queue = VK_NULL_HANDLE;
};
inline HandleTable<Device> devices[2];
inline Device& device_of(Level level, const void* dispatchable) {
  return *devices[level].find(dispatch_key(dispatchable));
}

// Notes the first argument of the call that the game is making on this thread.
struct GamesCall {
  explicit GamesCall(const void* on) { handle = on; }
  ~GamesCall() { handle = nullptr; }
  static inline thread_local const void* handle = nullptr;
};
inline thread_local bool destroying_device = false;

VkResult failure_for(std::string_view name, bool ours);
void add_device_calls(Level level, EntryPoints& table);
void replace_swapchains(Device& device);
void replace_presents(Level level, Device& device);

void log_line(const std::string& line);
void name_object(std::uint64_t handle, bool ours);

// What is logged of a call's arguments. Ringside's objects are named "ours", the game's by number.
std::string details(const VkInstanceCreateInfo& info);
std::string details(const VkDeviceCreateInfo& info);
std::string details(VkQueue, std::uint32_t count, const VkSubmitInfo* batches, VkFence fence);
std::string details(VkQueue, std::uint32_t count, const VkSubmitInfo2* batches, VkFence fence);
std::string details(VkQueue, const VkPresentInfoKHR* info);
std::string details(VkDevice, const VkImageViewCreateInfo* info, const VkAllocationCallbacks*, VkImageView*);
std::string details(VkDevice, const VkSwapchainCreateInfoKHR* info, const VkAllocationCallbacks*,
                    VkSwapchainKHR*);

template <typename... Arguments>
std::string details(Arguments... arguments) {
  std::string numbers;
  const auto add = [&]<typename Argument>(Argument argument) {
    if constexpr (std::is_same_v<Argument, std::uint32_t>) numbers += text(" {}", argument);
    if constexpr (std::is_same_v<Argument, const VkAllocationCallbacks*>)
      numbers += argument ? " allocator" : "";
  };
  (add(arguments), ...);
  return numbers;
}

}  // namespace ringside::test::shim
