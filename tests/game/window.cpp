#include "tests/game/window.hpp"

#include <xcb/xcb.h>
// After xcb.h, whose types it uses.
#include <vulkan/vulkan_xcb.h>

#include <algorithm>

namespace ringside::test {

struct Window::Chain {
  explicit Chain(const vk::Device& device) : objects(device) {}
  vk::Objects objects;
  VkSwapchainKHR handle = VK_NULL_HANDLE;
  VkCommandPool pool = VK_NULL_HANDLE;
  std::vector<VkImage> images;
  std::vector<VkCommandBuffer> drawings;
  std::vector<std::vector<VkSemaphore>> drawn;
};

Window::Window(Stage& stage, const void* swapchain_chain)
    : family(static_cast<std::uint32_t>(stage.options.number("family"))),
      stage_(stage),
      objects_(stage.device) {
  const auto set = [&]<typename Field>(Field& field, const char* key, std::int64_t otherwise) {
    field = static_cast<Field>(stage.options.number(key, otherwise));
  };
  set(info.flags, "flags", 0);
  set(info.imageFormat, "format", VK_FORMAT_B8G8R8A8_UNORM);
  set(info.imageColorSpace, "color_space", VK_COLOR_SPACE_SRGB_NONLINEAR_KHR);
  set(info.imageExtent.width, "width", 480);
  set(info.imageExtent.height, "height", 400);
  set(info.imageArrayLayers, "layers", 1);
  set(info.imageUsage, "usage", VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  set(info.preTransform, "transform", VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR);
  set(info.presentMode, "present_mode", VK_PRESENT_MODE_FIFO_KHR);
  info.pNext = swapchain_chain;
  info.minImageCount = 3;
  info.compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR;
  make_surface();
  recreate(info.imageExtent);
  for (auto i = stage.options.number("in_flight", 2); i > 0; --i) {
    slots_.push_back({objects_.fence(VK_FENCE_CREATE_SIGNALED_BIT), objects_.semaphore()});
  }
}

Window::~Window() {
  vkQueueWaitIdle(stage_.queues[family]);
  old_.reset();
  chain_.reset();
  vkDestroySurfaceKHR(stage_.instance.handle, info.surface, nullptr);
  if (connection_ != nullptr) xcb_disconnect(connection_);
}

void Window::make_surface() {
  const VkInstance instance = stage_.instance.handle;
  if (stage_.options.has("x11")) {
    connection_ = xcb_connect(nullptr, nullptr);
    if (xcb_connection_has_error(connection_) != 0) throw std::runtime_error("no X display");
    const xcb_window_t window = xcb_generate_id(connection_);
    xcb_create_window(connection_, XCB_COPY_FROM_PARENT, window,
                      xcb_setup_roots_iterator(xcb_get_setup(connection_)).data->root, 0, 0,
                      info.imageExtent.width, info.imageExtent.height, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
                      XCB_COPY_FROM_PARENT, 0, nullptr);
    xcb_map_window(connection_, window);
    xcb_flush(connection_);
    const VkXcbSurfaceCreateInfoKHR on_x11{VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR, nullptr, 0,
                                           connection_, window};
    vk::check(vkCreateXcbSurfaceKHR(instance, &on_x11, nullptr, &info.surface), "making a surface");
  } else {
    const VkHeadlessSurfaceCreateInfoEXT headless{VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    vk::check(vkCreateHeadlessSurfaceEXT(instance, &headless, nullptr, &info.surface), "making a surface");
  }
  VkSurfaceCapabilitiesKHR surface{};
  vkGetPhysicalDeviceSurfaceCapabilitiesKHR(stage_.device.gpu, info.surface, &surface);
  info.minImageCount = std::max(info.minImageCount, surface.minImageCount);
}

void Window::recreate(VkExtent2D size) {
  const vk::Device& device = stage_.device;
  info.imageExtent = size;
  info.oldSwapchain = chain_ ? chain_->handle : VK_NULL_HANDLE;
  auto chain = std::make_unique<Chain>(device);
  chain->handle = chain->objects.make(device.CreateSwapchainKHR, device.DestroySwapchainKHR, info);
  chain->pool = chain->objects.command_pool(family);
  chain->images = vk::enumerate<VkImage>(vkGetSwapchainImagesKHR, device.device, chain->handle);
  chain->drawings.resize(chain->images.size());
  chain->drawn.resize(chain->images.size());
  for (auto& semaphores : chain->drawn) {
    for (auto i = stage_.options.number("waits", 1); i > 0; --i)
      semaphores.push_back(chain->objects.semaphore());
  }
  drop_old();
  old_ = std::exchange(chain_, std::move(chain));
}

void Window::drop_old() {
  if (old_) vkQueueWaitIdle(stage_.queues[family]);
  old_.reset();
}

VkSwapchainKHR Window::swapchain() const { return chain_->handle; }

void Window::record_drawing(Chain& chain, VkImage image) {
  const bool clearing =
      (info.imageUsage & VK_IMAGE_USAGE_TRANSFER_DST_BIT) != 0 && !stage_.options.has("blank");
  const auto commands = [&](VkCommandBuffer buffer) {
    constexpr vk::Use cleared{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                              VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL};
    constexpr vk::Use acquired{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT};
    constexpr VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    if (clearing) {
      vk::image_barrier(stage_.device, buffer, image, acquired, cleared);
      vkCmdClearColorImage(buffer, image, cleared.layout, &color, 1, &whole);
    }
    vk::image_barrier(stage_.device, buffer, image, clearing ? cleared : acquired,
                      {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR});
  };
  const auto index = std::find(chain.images.begin(), chain.images.end(), image) - chain.images.begin();
  chain.drawings[index] =
      chain.objects.record(chain.pool, commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
}

Window::Image Window::draw(const std::vector<VkCommandBuffer>& work,
                           const std::vector<VkCommandBuffer>& after) {
  const Slot slot = slots_[frames_++ % slots_.size()];
  vk::wait_and_reset(stage_.device, slot.finished);
  std::uint32_t index = 0;
  vk::check(vkAcquireNextImageKHR(stage_.device.device, chain_->handle, UINT64_MAX, slot.acquired,
                                  VK_NULL_HANDLE, &index),
            "acquiring");
  if (chain_->drawings[index] == VK_NULL_HANDLE) record_drawing(*chain_, chain_->images[index]);
  vk::Submit batch{work, {{slot.acquired}}, {}, slot.finished};
  batch.commands.push_back(chain_->drawings[index]);
  batch.commands.insert(batch.commands.end(), after.begin(), after.end());
  for (const VkSemaphore semaphore : chain_->drawn[index]) batch.signals.push_back({semaphore});
  vk::submit(stage_.queues[family], batch);
  if (batch.signals.empty()) vkWaitForFences(stage_.device.device, 1, &slot.finished, VK_TRUE, UINT64_MAX);
  return {chain_->handle, index, chain_->drawn[index]};
}

VkResult Window::present(const Image& image, const void* chain) const {
  const VkPresentInfoKHR present{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                 chain,
                                 static_cast<std::uint32_t>(image.waits.size()),
                                 image.waits.data(),
                                 1,
                                 &image.swapchain,
                                 &image.index};
  return vkQueuePresentKHR(stage_.queues[family], &present);
}

}  // namespace ringside::test
