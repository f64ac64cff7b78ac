#include "tools/window/presenter.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace ringside::tools {
namespace {

constexpr vk::Use as_attachment{VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
constexpr vk::Use as_copy_target{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                                 VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL};
constexpr vk::Use as_presented{VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};

std::optional<VkFormat> plain_format(VkPhysicalDevice gpu, VkSurfaceKHR surface) {
  for (const auto& offer :
       vk::enumerate<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR, gpu, surface)) {
    const bool plain = offer.format == VK_FORMAT_B8G8R8A8_UNORM || offer.format == VK_FORMAT_R8G8B8A8_UNORM;
    if (plain && offer.colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR) return offer.format;
  }
  return std::nullopt;
}

void upload(const HudImage& picture, VkExtent2D size, VkFormat format, void* to) {
  auto* pixel = static_cast<std::uint32_t*>(to);
  for (std::uint32_t y = 0; y < size.height; ++y) {
    const std::uint32_t* row = picture.pixels.data() + std::size_t{y} * picture.width;
    pixel = std::transform(row, row + size.width, pixel, [format](std::uint32_t rgba) {
      return format == VK_FORMAT_R8G8B8A8_UNORM
                 ? rgba
                 : (rgba & 0xff00ff00) | (rgba & 0xff) << 16 | (rgba >> 16 & 0xff);
    });
  }
}

}  // namespace

struct Presenter::Swapchain {
  struct Image {
    VkImage handle;
    VkFramebuffer framebuffer;
    VkSemaphore drawn;
  };
  struct Slot {
    VkFence done;
    VkSemaphore acquired;
    VkCommandPool pool;
    vk::Buffer staging;
    VkCommandBuffer commands = VK_NULL_HANDLE;
  };

  Swapchain(const Presenter& owner, VkExtent2D wanted) : objects(owner.device_), window_size(wanted) {
    const vk::Device& device = owner.device_;
    VkSurfaceCapabilitiesKHR limits{};
    vk::check(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(device.gpu, owner.surface_.handle, &limits),
              "measuring the window");
    size = {std::clamp(wanted.width, limits.minImageExtent.width, limits.maxImageExtent.width),
            std::clamp(wanted.height, limits.minImageExtent.height, limits.maxImageExtent.height)};
    const VkFlags alphas = limits.supportedCompositeAlpha;
    handle = objects.make(
        vkCreateSwapchainKHR, vkDestroySwapchainKHR,
        {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
         .surface = owner.surface_.handle,
         .minImageCount = std::clamp(3U, limits.minImageCount,
                                     limits.maxImageCount > 0 ? limits.maxImageCount : UINT32_MAX),
         .imageFormat = owner.format(),
         .imageExtent = size,
         .imageArrayLayers = 1,
         .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
         .preTransform = limits.currentTransform,
         // The lowest bit, which is "opaque" where that is offered.
         .compositeAlpha = static_cast<VkCompositeAlphaFlagBitsKHR>(alphas & (~alphas + 1)),
         .presentMode = VK_PRESENT_MODE_FIFO_KHR,
         .clipped = VK_TRUE});
    for (VkImage image : vk::enumerate<VkImage>(vkGetSwapchainImagesKHR, device.device, handle)) {
      images.push_back({image, owner.make_framebuffer(objects, image, size), objects.semaphore()});
    }
    for (Slot& slot : slots) {
      slot = {
          objects.fence(VK_FENCE_CREATE_SIGNALED_BIT), objects.semaphore(),
          objects.command_pool(owner.family()),
          objects.host_buffer(VkDeviceSize{4} * size.width * size.height, VK_BUFFER_USAGE_TRANSFER_SRC_BIT)};
    }
  }

  vk::Objects objects;
  VkExtent2D window_size, size{};
  VkSwapchainKHR handle = VK_NULL_HANDLE;
  std::vector<Image> images;
  std::array<Slot, 2> slots{};
  std::size_t frames = 0;
  bool outdated = false;
};

Presenter::Surface::Surface(VkInstance owner, const Window& window) : instance(owner) {
  vk::check(glfwCreateWindowSurface(instance, window.handle(), nullptr, &handle), "attaching to the window");
}

Presenter::Surface::~Surface() { vkDestroySurfaceKHR(instance, handle, nullptr); }

Presenter::Choice Presenter::choose() const {
  for (VkPhysicalDevice gpu : instance_.gpus()) {
    const auto families = vk::queue_families_of(gpu);
    for (std::uint32_t family = 0; family < families.size(); ++family) {
      VkBool32 presents = VK_FALSE;
      vkGetPhysicalDeviceSurfaceSupportKHR(gpu, family, surface_.handle, &presents);
      if (presents == VK_FALSE || (families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0) continue;
      if (const auto format = plain_format(gpu, surface_.handle)) return {gpu, family, *format};
    }
  }
  throw std::runtime_error("no GPU can draw to this window. Check the drivers with ringside doctor.");
}

Presenter::Presenter(const Window& window)
    : window_(window),
      instance_(Window::vulkan_extensions()),
      surface_(instance_.handle, window),
      choice_(choose()),
      device_(choice_.gpu, {choice_.family}, {VK_KHR_SWAPCHAIN_EXTENSION_NAME}),
      objects_(device_) {
  const VkAttachmentDescription attachment{.format = choice_.format,
                                           .samples = VK_SAMPLE_COUNT_1_BIT,
                                           .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                           .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                           .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                           .initialLayout = as_attachment.layout,
                                           .finalLayout = as_attachment.layout};
  const VkAttachmentReference colour{0, as_attachment.layout};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &colour};
  pass_ = objects_.make(vkCreateRenderPass, vkDestroyRenderPass,
                        {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &attachment, 1, &subpass});
}

Presenter::~Presenter() { vkDeviceWaitIdle(device_.device); }

VkFramebuffer Presenter::make_framebuffer(vk::Objects& objects, VkImage image, VkExtent2D size) const {
  VkImageView view = objects.view(image, format());
  return objects.make(
      vkCreateFramebuffer, vkDestroyFramebuffer,
      {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass_, 1, &view, size.width, size.height, 1});
}

void Presenter::record_pass(VkCommandBuffer commands, VkImage image, VkFramebuffer framebuffer,
                            VkExtent2D size, const Draw& draw) const {
  vk::image_barrier(device_, commands, image, {as_attachment.stage, as_attachment.access}, as_attachment);
  const VkClearValue black{.color = {.float32 = {0, 0, 0, 1}}};
  const VkRenderPassBeginInfo begin{
      VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass_, framebuffer, {{}, size}, 1, &black};
  vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  if (draw) draw(commands, size);
  vkCmdEndRenderPass(commands);
}

bool Presenter::show(const Draw& draw, const HudImage& picture) {
  const VkExtent2D wanted = window_.size();
  if (wanted.width == 0 || wanted.height == 0) return false;
  if (!swapchain_ || swapchain_->outdated || swapchain_->window_size.width != wanted.width ||
      swapchain_->window_size.height != wanted.height) {
    vk::check(vkDeviceWaitIdle(device_.device), "waiting for the GPU");
    swapchain_.reset();
    swapchain_ = std::make_unique<Swapchain>(*this, wanted);
  }
  Swapchain& chain = *swapchain_;
  Swapchain::Slot& slot = chain.slots[chain.frames++ % chain.slots.size()];
  const auto still_fits = [&chain](VkResult result, std::string_view doing) {
    chain.outdated = result == VK_ERROR_OUT_OF_DATE_KHR;
    if (!chain.outdated) vk::check(result, doing);
    return !chain.outdated;
  };

  vk::wait_and_reset(device_, slot.done);
  std::uint32_t index = 0;
  if (!still_fits(vkAcquireNextImageKHR(device_.device, chain.handle, UINT64_MAX, slot.acquired,
                                        VK_NULL_HANDLE, &index),
                  "acquiring an image")) {
    return false;
  }
  const Swapchain::Image& image = chain.images[index];
  const VkExtent2D pasted{std::min(picture.width, chain.size.width),
                          std::min(picture.height, chain.size.height)};
  upload(picture, pasted, format(), slot.staging.mapped);
  vkFreeCommandBuffers(device_.device, slot.pool, 1, &slot.commands);
  slot.commands = chain.objects.record(slot.pool, [&](VkCommandBuffer commands) {
    record_pass(commands, image.handle, image.framebuffer, chain.size, draw);
    vk::image_barrier(device_, commands, image.handle, as_attachment, as_copy_target);
    const VkBufferImageCopy region{
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
        .imageOffset = {0, static_cast<std::int32_t>(chain.size.height - pasted.height), 0},
        .imageExtent = {pasted.width, pasted.height, 1}};
    vkCmdCopyBufferToImage(commands, slot.staging.handle, image.handle, as_copy_target.layout, 1, &region);
    vk::image_barrier(device_, commands, image.handle, as_copy_target, as_presented);
  });
  vk::submit(queue(), {{slot.commands}, {{slot.acquired}}, {{image.drawn}}, slot.done});
  const VkPresentInfoKHR present{
      VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, &image.drawn, 1, &chain.handle, &index};
  return still_fits(vkQueuePresentKHR(queue(), &present), "presenting");
}

}  // namespace ringside::tools
