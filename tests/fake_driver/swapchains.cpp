#include <random>
#include <span>

#include "layer/loader/chain.hpp"
#include "tests/fake_driver/driver.hpp"

namespace ringside::test::fake {
namespace {

struct Swapchain : Object {
  std::vector<Nanos> free_at;  // by image; `never` while the program or the display has it
  std::vector<std::vector<Semaphore*>> present_waits;
  std::vector<VkPresentModeKHR> modes;  // that a present may switch to
  bool vsync = false, retired = false;
  std::size_t on_screen = SIZE_MAX;
  Nanos last_flip = 0;
  std::minstd_rand random{1};

  void set_mode(VkPresentModeKHR mode) {
    if (std::count(modes.begin(), modes.end(), mode) == 0) misuse("a present mode that was not declared");
    vsync = config().vsync_period > 0 && mode == VK_PRESENT_MODE_FIFO_KHR;
  }

  void show(std::size_t image, Nanos ready) {
    const Nanos period = config().vsync_period;
    if (!vsync) {
      if (on_screen != SIZE_MAX) free_at[std::exchange(on_screen, SIZE_MAX)] = ready;
      free_at[image] = ready;
      return;
    }
    last_flip = std::max(ready + period - 1, last_flip + period) / period * period;
    if (on_screen != SIZE_MAX) free_at[on_screen] = last_flip;
    on_screen = image;
  }
};

VkResult create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR* info, const VkAllocationCallbacks*,
                          VkSwapchainKHR* out) {
  if ((info->imageUsage & ~config().options.number("usage", 0x1f)) != 0)
    misuse("a usage that the surface lacks");
  if (auto* old = object_of<Swapchain>(info->oldSwapchain);
      old != nullptr && std::exchange(old->retired, true))
    misuse("an old swapchain that was already retired");
  const bool refused = (info->imageUsage & config().options.number("refuse_usage")) != 0;
  if (refused || info->imageExtent.width == 0) return VK_ERROR_INITIALIZATION_FAILED;
  auto& swapchain = InDriver(handle).make<Swapchain>(out);
  swapchain.free_at.resize(info->minImageCount);
  swapchain.present_waits.resize(info->minImageCount);
  const auto* modes = find_in_chain<VkSwapchainPresentModesCreateInfoEXT>(
      info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODES_CREATE_INFO_EXT);
  swapchain.modes = {info->presentMode};
  if (modes != nullptr)
    swapchain.modes.assign(modes->pPresentModes, modes->pPresentModes + modes->presentModeCount);
  swapchain.set_mode(info->presentMode);
  return VK_SUCCESS;
}

VkResult acquire(VkDevice handle, VkSwapchainKHR chain, std::uint64_t timeout, VkSemaphore semaphore,
                 VkFence fence, std::uint32_t* index) {
  static const bool early = config().options.has("early_acquire"), shuffle = config().options.has("shuffle");
  InDriver device(handle);
  Swapchain& swapchain = *object_of<Swapchain>(chain);
  const auto soonest = [&] { return std::min_element(swapchain.free_at.begin(), swapchain.free_at.end()); };
  if (!device.wait([&] { return early && *soonest() != never ? 0 : *soonest(); }, timeout)) return VK_TIMEOUT;
  *index = static_cast<std::uint32_t>(soonest() - swapchain.free_at.begin());
  const auto other = static_cast<std::uint32_t>(swapchain.random() % swapchain.free_at.size());
  if (shuffle && swapchain.free_at[other] != never) *index = other;
  const Nanos time = std::max(std::exchange(swapchain.free_at[*index], never), now());
  swapchain.present_waits[*index].clear();
  if (semaphore != VK_NULL_HANDLE)
    object_of<Semaphore>(semaphore)->reach(signal_point(semaphore, 0).value, time);
  if (fence != VK_NULL_HANDLE) object_of<Fence>(fence)->signalled_at = time;
  return VK_SUCCESS;
}

VkResult present(VkQueue handle, const VkPresentInfoKHR* info) {
  const OnQueue on(handle);
  const InDriver device(*on.queue.device);
  Job job{now()};
  std::vector<std::pair<Swapchain*, std::uint32_t>> images;
  for (std::uint32_t i = 0; i < info->swapchainCount; ++i) {
    images.emplace_back(object_of<Swapchain>(info->pSwapchains[i]), info->pImageIndices[i]);
    if (info->pResults != nullptr) info->pResults[i] = VK_SUCCESS;
  }
  auto& held = images.at(0).first->present_waits;
  for (const VkSemaphore semaphore : std::span(info->pWaitSemaphores, info->waitSemaphoreCount)) {
    job.waits.push_back(wait_point(semaphore, 0));
    for (const auto& waits : held) {
      if (std::count(waits.begin(), waits.end(), job.waits.back().semaphore) > 0)
        misuse("a present's semaphore reused before its image");
    }
    held[images[0].second].push_back(job.waits.back().semaphore);
  }
  const auto* times = static_cast<const VkPresentTimesInfoGOOGLE*>(info->pNext);
  const bool is_timed = times != nullptr && times->sType == VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE;
  const auto earliest = static_cast<Nanos>(is_timed ? times->pTimes->desiredPresentTime : 0);
  if (const auto* mode = find_in_chain<VkSwapchainPresentModeInfoEXT>(
          info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT))
    images[0].first->set_mode(mode->pPresentModes[0]);
  const auto* fences = find_in_chain<VkSwapchainPresentFenceInfoEXT>(
      info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT);
  Fence* const fence = fences != nullptr ? object_of<Fence>(fences->pFences[0]) : nullptr;
  job.when_ready = [images, earliest, fence](Nanos ready) {
    if (fence != nullptr) fence->signalled_at = ready;
    for (const auto& [swapchain, image] : images) swapchain->show(image, std::max(ready, earliest));
  };
  on.queue.waiting.push_back(std::move(job));
  return VK_SUCCESS;
}

}  // namespace

void add_swapchain_functions(EntryPoints& table) {
  ENTRY_POINT(table, CreateSwapchainKHR, create_swapchain);
  ENTRY_POINT(table, DestroySwapchainKHR,
              [](auto device, auto chain, auto) { InDriver(device).destroy(object_of<Swapchain>(chain)); });
  ENTRY_POINT(table, GetSwapchainImagesKHR, [](auto, auto chain, auto count, auto out) {
    std::vector<VkImage> images;
    for (const Nanos& image : object_of<Swapchain>(chain)->free_at)
      images.push_back(handle_of<VkImage>(&image));
    return give_list(images, count, out);
  });
  ENTRY_POINT(table, AcquireNextImageKHR, acquire);
  ENTRY_POINT(table, AcquireNextImage2KHR, [](auto device, auto info, auto index) {
    return acquire(device, info->swapchain, info->timeout, info->semaphore, info->fence, index);
  });
  ENTRY_POINT(table, QueuePresentKHR, present);
  ENTRY_POINT(table, ReleaseSwapchainImagesEXT, [](auto handle, auto info) {
    const InDriver device(handle);
    for (const std::uint32_t image : std::span(info->pImageIndices, info->imageIndexCount))
      object_of<Swapchain>(info->swapchain)->free_at[image] = now();
    return VK_SUCCESS;
  });
}

}  // namespace ringside::test::fake
