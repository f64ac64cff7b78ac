#include <algorithm>

#include "layer/compositing/painting.hpp"
#include "layer/hooks/hooks.hpp"
#include "layer/hooks/state.hpp"

namespace ringside {
namespace {

using Role = events::TimedCall::Role;

constexpr Nanos window_handover = 250 * millisecond;

// With several windows, frames are the presents of one of them, until it stops presenting.
bool begins_frame(Channel& channel, const VkPresentInfoKHR& info, Nanos time) {
  const std::uint64_t counted = channel.counted_swapchain.load(std::memory_order_relaxed);
  const std::span chains(info.pSwapchains, info.swapchainCount);
  if (std::none_of(chains.begin(), chains.end(), [&](auto chain) { return bits_of(chain) == counted; })) {
    const bool still_presenting =
        counted != 0 && time - channel.last_frame.load(std::memory_order_relaxed) < window_handover;
    if (chains.empty() || still_presenting) return false;
    channel.counted_swapchain.store(bits_of(chains[0]), std::memory_order_relaxed);
  }
  channel.last_frame.store(time, std::memory_order_relaxed);
  return true;
}

void mark_frame(Channel& channel, Nanos time, bool measuring) {
  const std::uint32_t unseen = channel.unseen_submissions.load(std::memory_order_relaxed);
  if (unseen > 0) channel.unseen_submissions.fetch_sub(unseen, std::memory_order_relaxed);
  channel.send(events::FrameBoundary{time, measuring ? read_clock(CLOCK_THREAD_CPUTIME_ID) : unknown_time,
                                     this_thread_id(),
                                     static_cast<std::uint16_t>(std::min<std::uint32_t>(unseen, UINT16_MAX)),
                                     measuring && channel.draw_lot()});
}

// The game's damage regions leave out the HUD, which changes while it shows and once more when it goes.
bool hud_damages(const Device& device, const VkPresentInfoKHR& info, bool painted) {
  bool damages = painted;
  for (const VkSwapchainKHR handle : std::span(info.pSwapchains, info.swapchainCount)) {
    if (Swapchain* swapchain = device.compositor->find(handle))
      damages |= std::exchange(swapchain->shows_hud, painted);
  }
  return damages;
}

void pick_up_hotkeys(const Device& device, const VkPresentInfoKHR& info) {
  std::optional<Controls>& controls = device.session->controls;
  for (const VkSwapchainKHR handle : std::span(info.pSwapchains, info.swapchainCount)) {
    const Swapchain* swapchain = device.compositor->find(handle);
    if (swapchain != nullptr && controls) controls->presenting(swapchain->surface);
  }
}

// After every other result, the present's waits have been enqueued.
bool waited_for_nothing(VkResult result) {
  return result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue handle, const VkPresentInfoKHR* info) {
  Device& device = device_of(handle);
  Channel& channel = *device.channel;
  const Nanos entered = now();
  const bool measuring = device.measuring();
  const bool showing = measuring && channel.showing.load(std::memory_order_relaxed) &&
                       !channel.hud_failed.load(std::memory_order_relaxed);
  Queue* const queue = showing ? device.queue_table.find(bits_of(handle)) : nullptr;
  Painting painting;
  if (const QueueClaim claim(queue); claim)
    paint_hud(channel, *device.compositor, *queue, *info, entered, painting);
  const bool painted = painting.wait_count > 0;
  if (begins_frame(channel, *info, entered)) mark_frame(channel, entered, measuring);
  pick_up_hotkeys(device, *info);

  VkPresentInfoKHR edited = *info;
  ChainEditor editor(edited.pNext);
  if (painted) {
    edited.waitSemaphoreCount = painting.wait_count;
    edited.pWaitSemaphores = painting.waits.data();
  }
  if (device.incremental_present && hud_damages(device, *info, painted)) {
    editor.remove(VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR);
  }
  if (!measuring) return device.vk.QueuePresentKHR(handle, &edited);

  // A software driver's present waits for the drawing, and that wait moves with the semaphores.
  const Nanos called = device.software && painting.took_waits ? entered : now();
  const VkResult result = device.note(device.vk.QueuePresentKHR(handle, &edited));
  const Nanos returned = now();
  if (painted && waited_for_nothing(result)) undo_waits(*device.compositor, *queue, *info, painting);
  channel.send(2, [&](auto append) {
    append(events::TimedCall{entered, called, this_thread_id(), Call::Kind::submit, Role::own});
    append(events::TimedCall{called, returned, this_thread_id(), Call::Kind::display_wait, Role::present});
  });
  return result;
}

template <typename Acquire>
VkResult time_acquire(Device& device, VkSemaphore semaphore, Acquire down) {
  device.signal_origins.note(semaphore, VK_NULL_HANDLE);
  if (!device.measuring()) return down();
  const Nanos begin = now();
  const VkResult result = down();
  const Nanos end = now();
  device.channel->send(2, [&](auto append) {
    append(events::SemaphoreLent{device.key_of(semaphore)});
    append(events::TimedCall{begin, end, this_thread_id(), Call::Kind::display_wait, Role::acquire});
  });
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL acquire(VkDevice handle, VkSwapchainKHR swapchain, std::uint64_t timeout,
                                       VkSemaphore semaphore, VkFence fence, std::uint32_t* image) {
  Device& device = device_of(handle);
  return time_acquire(device, semaphore, [&] {
    return device.vk.AcquireNextImageKHR(handle, swapchain, timeout, semaphore, fence, image);
  });
}

VKAPI_ATTR VkResult VKAPI_CALL acquire2(VkDevice handle, const VkAcquireNextImageInfoKHR* info,
                                        std::uint32_t* image) {
  Device& device = device_of(handle);
  return time_acquire(device, info->semaphore,
                      [&] { return device.vk.AcquireNextImage2KHR(handle, info, image); });
}

}  // namespace

Hooks present_hooks() {
  static const Hook hooks[] = {{"vkQueuePresentKHR", present},
                               {"vkAcquireNextImageKHR", acquire},
                               {"vkAcquireNextImage2KHR", acquire2}};
  return hooks;
}

}  // namespace ringside
