#include "layer/hooks/hooks.hpp"
#include "layer/hooks/state.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

// VkImageUsageFlags2CreateInfoKHR, which older headers lack. It overrides imageUsage.
constexpr auto wide_usage_type = static_cast<VkStructureType>(1000668002);
struct WideUsage {
  VkStructureType type;
  const void* next;
  std::uint64_t usage;
};

std::string_view why_no_hud(const Device& device, const VkSwapchainCreateInfoKHR& info) {
  if (device.spans_gpus) return "its device spans several GPUs";
  if ((info.flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR) != 0) return "its images are protected";
  if (info.imageArrayLayers != 1) return "it is stereoscopic";
  const bool shared = info.presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
                      info.presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR;
  return shared ? "it shares its image with the display" : "";
}

// The usage that lets the HUD be copied in, where it may not be possible to draw it.
VkImageUsageFlags usage_to_add(const Device& device, const VkSwapchainCreateInfoKHR& info) {
  constexpr VkImageUsageFlags copying = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  // An imageless framebuffer declares its attachments' exact usage.
  const bool attachment = (info.imageUsage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) != 0;
  if (attachment && (!device.has_compute_only_queue || device.imageless_framebuffers)) return 0;
  if ((info.imageUsage & copying) == copying || find_in_chain(info.pNext, wide_usage_type) != nullptr)
    return 0;
  VkSurfaceCapabilitiesKHR surface{};
  if (device.instance->GetPhysicalDeviceSurfaceCapabilitiesKHR(device.gpu, info.surface, &surface) !=
      VK_SUCCESS)
    return 0;
  return surface.supportedUsageFlags & copying & ~info.imageUsage;
}

void follow(Device& device, VkSwapchainKHR handle, const VkSwapchainCreateInfoKHR& info) {
  const auto* wide = find_in_chain<WideUsage>(info.pNext, wide_usage_type);
  vk::Target target{info.imageFormat,
                    info.imageColorSpace,
                    info.imageExtent,
                    wide != nullptr ? static_cast<VkImageUsageFlags>(wide->usage) : info.imageUsage,
                    info.preTransform,
                    (info.flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR) != 0,
                    vk::enumerate<VkImage>(device.vk.GetSwapchainImagesKHR, device.vk.device, handle)};
  if (target.images.size() > most_swapchain_images)
    throw std::runtime_error("a window has too many images for the HUD");
  device.compositor->add(handle, std::move(target),
                         (info.flags & VK_SWAPCHAIN_CREATE_DEFERRED_MEMORY_ALLOCATION_BIT_EXT) != 0);
  device.compositor->find(handle)->surface = bits_of(info.surface);
  device.session->hud.add(device.compositor);
}

void stop_counting_frames(const Device& device, VkSwapchainKHR handle) {
  std::uint64_t counted = bits_of(handle);
  device.channel->counted_swapchain.compare_exchange_strong(counted, 0);
}

VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR* info,
                                                const VkAllocationCallbacks* allocator,
                                                VkSwapchainKHR* swapchain) {
  Device& device = device_of(handle);
  const std::string_view obstacle = why_no_hud(device, *info);
  VkSwapchainCreateInfoKHR edited = *info;
  if (obstacle.empty()) edited.imageUsage |= usage_to_add(device, *info);
  stop_counting_frames(device, info->oldSwapchain);
  VkResult result = device.vk.CreateSwapchainKHR(handle, &edited, allocator, swapchain);
  if (result < 0 && edited.imageUsage != info->imageUsage) {
    edited.imageUsage = info->imageUsage;
    edited.oldSwapchain = VK_NULL_HANDLE;  // even a failed call retires it
    result = device.vk.CreateSwapchainKHR(handle, &edited, allocator, swapchain);
  }
  if (result != VK_SUCCESS) return result;
  quietly([&] {
    device.session->sampler.set_subject(device.subject, device.identity, true);
    if (!obstacle.empty()) return log::warn(text("the HUD cannot be shown in this window: {}", obstacle));
    follow(device, *swapchain, edited);
  });
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                                             const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  stop_counting_frames(device, swapchain);
  quietly([&] { device.compositor->remove(swapchain); });
  device.vk.DestroySwapchainKHR(handle, swapchain, allocator);
}

}  // namespace

Hooks swapchain_hooks() {
  static const Hook hooks[] = {{"vkCreateSwapchainKHR", create_swapchain},
                               {"vkDestroySwapchainKHR", destroy_swapchain}};
  return hooks;
}

}  // namespace ringside
