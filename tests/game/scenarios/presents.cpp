// The many ways in which a game may use its swapchains.
#include <thread>

#include "tests/game/scenario.hpp"

namespace ringside::test {
namespace {

void end_frame(std::int64_t frame) {
  idle_for(10 * millisecond);
  let_sampler_catch_up();
  if (frame == 0) say("playing");
}

}  // namespace

// Three windows, in one present with a result and an id for each, or with `apart` in a present each.
SCENARIO(windows) {
  Stage stage(options);
  Window windows[] = {Window(stage), Window(stage), Window(stage)};
  for (std::int64_t frame = 0; playing(options, frame); end_frame(frame++)) {
    std::vector<VkSwapchainKHR> chains;
    std::vector<std::uint32_t> images;
    std::vector<VkSemaphore> waits;
    for (Window& window : windows) {
      const Window::Image image = window.draw();
      if (options.has("apart")) window.present(image);
      chains.push_back(image.swapchain);
      images.push_back(image.index);
      waits.push_back(image.waits.at(0));
    }
    if (options.has("apart")) continue;
    const std::uint64_t id = frame + 1, ids[] = {id, id, id};
    const VkPresentIdKHR with_ids{VK_STRUCTURE_TYPE_PRESENT_ID_KHR, nullptr, 3, ids};
    VkResult results[3] = {VK_INCOMPLETE, VK_INCOMPLETE, VK_INCOMPLETE};
    const VkPresentInfoKHR info{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                options.has("ids") ? &with_ids : nullptr,
                                3,
                                waits.data(),
                                3,
                                chains.data(),
                                images.data(),
                                results};
    const VkResult result = vkQueuePresentKHR(stage.queues[0], &info);
    expect(results[0] == VK_SUCCESS && results[1] == VK_SUCCESS && results[2] == result,
           "each window's own result");
  }
}

// Says what each present returned, and tries again when it may.
SCENARIO(results) {
  Stage stage(options);
  Window window(stage);
  for (std::int64_t frame = 0; playing(options, frame); end_frame(frame++)) {
    const Window::Image image = window.draw();
    VkResult result = VK_SUCCESS;
    do {
      result = window.present(image);
      say(text("{}", static_cast<int>(result)));
    } while (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY);
  }
}

// Grows its window every `every` frames up to 100 pixels, presenting the old chain's image after making the
// new.
SCENARIO(resize) {
  Stage stage(options);
  Window window(stage);
  const VkExtent2D first = window.info.imageExtent;
  const std::int64_t every = options.number("every", 10);
  for (std::int64_t frame = 0; playing(options, frame); end_frame(frame++)) {
    const Window::Image image = window.draw();
    const auto step = static_cast<std::uint32_t>(std::min<std::int64_t>(frame / every, 10) * 10);
    if (frame % every == every - 1) window.recreate({first.width + step, first.height + step});
    window.present(image);
    window.drop_old();
  }
}

// Fails to make a new swapchain, presents the retired one's image all the same, and starts afresh.
SCENARIO(failed_resize) {
  Stage stage(options);
  for (int round = 0; round < 2; ++round) {
    Window window(stage);
    for (std::int64_t frame = 1; frame < 30; end_frame(frame++)) window.frame();
    const Window::Image image = window.draw();
    VkSwapchainCreateInfoKHR impossible = window.info;
    impossible.oldSwapchain = image.swapchain;
    impossible.imageExtent = {};
    VkSwapchainKHR none = VK_NULL_HANDLE;
    say(text("{}", static_cast<int>(vkCreateSwapchainKHR(stage.device.device, &impossible, nullptr, &none))));
    vk::check(window.present(image), "presenting");
  }
}

// Tells the display that one pixel has changed, behind a struct that has to be copied to reach it.
SCENARIO(damage) {
  Stage stage(options);
  Window window(stage);
  static constexpr VkRectLayerKHR pixel{{470, 390}, {1, 1}};
  static constexpr VkPresentRegionKHR region{1, &pixel};
  static const VkPresentRegionsKHR regions{VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR, nullptr, 1, &region};
  static const VkPresentIdKHR first{VK_STRUCTURE_TYPE_PRESENT_ID_KHR, &regions, 1};
  for (std::int64_t frame = 0; playing(options, frame); end_frame(frame++))
    window.present(window.draw(), &first);
}

// Presents on the compute queue what the graphics queue drew, on every `every`th frame. With `shared`, one of
// its semaphores could be signalled by another process. With `via_sparse`, a sparse binding takes each
// present's semaphore and signals it again.
SCENARIO(present_elsewhere) {
  Stage stage(options);
  Window window(stage);
  const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO};
  if (options.has("shared"))
    stage.objects.make(vkCreateSemaphore, vkDestroySemaphore,
                       {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported});
  for (std::int64_t frame = 0; playing(options, frame); end_frame(frame++)) {
    const Window::Image image = window.draw();
    const VkPresentInfoKHR info{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                nullptr,
                                static_cast<std::uint32_t>(image.waits.size()),
                                image.waits.data(),
                                1,
                                &image.swapchain,
                                &image.index};
    const VkBindSparseInfo relay{.sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO,
                                 .waitSemaphoreCount = 1,
                                 .pWaitSemaphores = image.waits.data(),
                                 .signalSemaphoreCount = 1,
                                 .pSignalSemaphores = image.waits.data()};
    if (options.has("via_sparse"))
      vk::check(vkQueueBindSparse(stage.queues[2], 1, &relay, VK_NULL_HANDLE), "binding");
    const VkQueue queue = stage.queues[frame % options.number("every", 1) == 0 ? 1 : 0];
    while (vkQueuePresentKHR(queue, &info) == VK_ERROR_OUT_OF_HOST_MEMORY) say("again");
  }
}

SCENARIO(mutable_format) {
  const VkFormat formats[] = {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_SRGB};
  const VkImageFormatListCreateInfo list{VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, nullptr, 2,
                                         formats};
  Stage stage(options);
  Window window(stage, &list);
  for (std::int64_t frame = 0; playing(options, frame); end_frame(frame++)) window.frame();
}

// Its usage, transfer only, is in a struct that overrides imageUsage.
SCENARIO(wide_usage) {
  const struct {
    VkStructureType type = static_cast<VkStructureType>(1000668002);
    const void* next = nullptr;
    std::uint64_t usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  } usage;
  Stage stage(options);
  Window window(stage, &usage);
  for (std::int64_t frame = 0; playing(options, frame); end_frame(frame++)) window.frame();
}

SCENARIO(imageless) {
  const VkPhysicalDeviceImagelessFramebufferFeatures feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES, nullptr, VK_TRUE};
  Stage stage(options, &feature);
  Window(stage).frame();
}

// swapchain_maintenance1: waits on every present's fence, names its mode, and gives some images back unused.
// With `switch` the mode changes at each frame.
SCENARIO(maintenance) {
  const VkPhysicalDeviceSwapchainMaintenance1FeaturesEXT feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SWAPCHAIN_MAINTENANCE_1_FEATURES_EXT, nullptr, VK_TRUE};
  const VkPresentModeKHR known[] = {VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_MAILBOX_KHR};
  const std::uint32_t count = options.has("switch") ? 2 : 1;
  const VkSwapchainPresentModesCreateInfoEXT modes{VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODES_CREATE_INFO_EXT,
                                                   nullptr, count, known};
  Stage stage(options, &feature);
  Window window(stage, &modes);
  const VkDevice device = stage.device.device;
  const VkFence fence = stage.objects.fence();
  const auto release = reinterpret_cast<PFN_vkReleaseSwapchainImagesEXT>(
      vkGetDeviceProcAddr(device, "vkReleaseSwapchainImagesEXT"));
  for (std::int64_t frame = 0; playing(options, frame); end_frame(frame++)) {
    VkSwapchainPresentModeInfoEXT mode{VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT, nullptr, 1,
                                       &known[frame % count]};
    const VkSwapchainPresentFenceInfoEXT fenced{VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT, &mode, 1,
                                                &fence};
    vk::check(window.present(window.draw(), &fenced), "presenting");
    vk::wait_and_reset(stage.device, fence);
    if (frame % 4 != 0) continue;
    std::uint32_t image = 0;
    vk::check(vkAcquireNextImageKHR(device, window.swapchain(), UINT64_MAX, VK_NULL_HANDLE, fence, &image),
              "acquiring");
    vk::wait_and_reset(stage.device, fence);
    const VkReleaseSwapchainImagesInfoEXT unused{VK_STRUCTURE_TYPE_RELEASE_SWAPCHAIN_IMAGES_INFO_EXT, nullptr,
                                                 window.swapchain(), 1, &image};
    vk::check(release(device, &unused), "releasing an image");
  }
}

// Two instances, each with a device and a window, on two threads.
SCENARIO(two_devices) {
  Stage first(options), other(options);
  Window windows[] = {Window(first), Window(other)};
  const auto play = [&](Window& window) {
    for (std::int64_t frame = 0; playing(options, frame); ++frame, idle_for(10 * millisecond)) window.frame();
  };
  const std::jthread beside([&] { play(windows[1]); });
  say("playing");
  play(windows[0]);
}

// Destroys its swapchain and device as soon as its own work is done, without idling the queue.
SCENARIO(hasty_teardown) {
  Stage stage(options);
  Window window(stage);
  const VkFence done = stage.objects.fence();
  for (std::int64_t frame = 0; playing(options, frame); end_frame(frame++)) window.frame();
  const Window::Image image = window.draw();
  vk::submit(stage.queues[0], {.fence = done});
  window.present(image);
  vk::wait_and_reset(stage.device, done);
  vkDestroySwapchainKHR(stage.device.device, image.swapchain, nullptr);
  std::_Exit(0);
}

}  // namespace ringside::test
