#include <cstdio>
#include <fstream>
#include <span>

#include "tests/shim/shim.hpp"

namespace ringside::test::shim {
namespace {

// Linear images in mapped memory, which lavapipe can draw on like any other.
struct Swapchain {
  explicit Swapchain(const vk::Context& vk) : objects(vk) {}
  vk::Objects objects;
  std::string file;
  std::vector<VkImage> images;
  std::vector<const char*> pixels;
  VkDeviceSize row_bytes = 0, row_pitch = 0;
  std::uint32_t height = 0, acquired = 0;
};

VkResult create(VkDevice handle, const VkSwapchainCreateInfoKHR* info, const VkAllocationCallbacks*,
                VkSwapchainKHR* out) {
  static int windows = 0;
  const Device& device = device_of(lower, handle);
  const vk::Context& vk = device.next;
  auto* swapchain = new Swapchain(vk);
  swapchain->file = info->oldSwapchain != VK_NULL_HANDLE ? object_of<Swapchain>(info->oldSwapchain)->file
                                                         : text("{}/{}", options().word("screen"), windows++);
  swapchain->height = info->imageExtent.height;
  swapchain->row_bytes =
      info->imageExtent.width * (info->imageFormat == VK_FORMAT_R16G16B16A16_SFLOAT ? 8 : 4);
  for (std::uint32_t i = 0; i < info->minImageCount; ++i) {
    const VkImage image = swapchain->objects.make(vk.CreateImage, vk.DestroyImage,
                                                  {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                                   nullptr,
                                                   VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT,
                                                   VK_IMAGE_TYPE_2D,
                                                   info->imageFormat,
                                                   {info->imageExtent.width, info->imageExtent.height, 1},
                                                   1,
                                                   info->imageArrayLayers,
                                                   VK_SAMPLE_COUNT_1_BIT,
                                                   VK_IMAGE_TILING_LINEAR,
                                                   info->imageUsage});
    VkMemoryRequirements needs{};
    vk.GetImageMemoryRequirements(handle, image, &needs);
    const auto memory = swapchain->objects.make(
        vk.AllocateMemory, vk.FreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size});
    void* mapped = nullptr;
    vk.BindImageMemory(handle, image, memory, 0);
    vk.MapMemory(handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped);
    std::fill_n(static_cast<char*>(mapped), needs.size, 0);
    const VkImageSubresource first{VK_IMAGE_ASPECT_COLOR_BIT};
    VkSubresourceLayout layout{};
    reinterpret_cast<PFN_vkGetImageSubresourceLayout>(device.get_next(handle, "vkGetImageSubresourceLayout"))(
        handle, image, &first, &layout);
    swapchain->row_pitch = layout.rowPitch;
    swapchain->images.push_back(image);
    swapchain->pixels.push_back(static_cast<const char*>(mapped));
  }
  *out = handle_of<VkSwapchainKHR>(swapchain);
  return VK_SUCCESS;
}

VkResult acquire(VkDevice handle, VkSwapchainKHR chain, std::uint64_t, VkSemaphore semaphore, VkFence fence,
                 std::uint32_t* index) {
  const Device& device = device_of(lower, handle);
  Swapchain& swapchain = *object_of<Swapchain>(chain);
  constexpr std::uint32_t out_of_order[] = {0, 0, 2, 1, 0, 1, 2};
  *index = out_of_order[swapchain.acquired++ % std::size(out_of_order)];
  const VkSubmitInfo signal{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .signalSemaphoreCount = 1, .pSignalSemaphores = &semaphore};
  return device.next.QueueSubmit(device.queue, 1, &signal, fence);
}

// Written whole and then renamed, because the test is reading it.
void save(const Swapchain& swapchain, std::uint32_t image) {
  const std::string draft = swapchain.file + ".part";
  std::ofstream file(draft, std::ios::binary);
  for (std::uint32_t y = 0; y < swapchain.height; ++y) {
    file.write(swapchain.pixels[image] + y * swapchain.row_pitch,
               static_cast<std::streamsize>(swapchain.row_bytes));
  }
  file.close();
  std::rename(draft.c_str(), swapchain.file.c_str());
}

VkResult present(VkQueue queue, const VkPresentInfoKHR* info) {
  const vk::Context& vk = device_of(lower, queue).next;
  const std::vector<VkPipelineStageFlags> stages(info->waitSemaphoreCount,
                                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  const VkSubmitInfo wait{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, info->waitSemaphoreCount,
                          info->pWaitSemaphores, stages.data()};
  vk.QueueSubmit(queue, 1, &wait, VK_NULL_HANDLE);
  vk.QueueWaitIdle(queue);
  for (std::uint32_t i = 0; i < info->swapchainCount; ++i) {
    save(*object_of<Swapchain>(info->pSwapchains[i]), info->pImageIndices[i]);
    if (info->pResults != nullptr) info->pResults[i] = VK_SUCCESS;
  }
  return VK_SUCCESS;
}

}  // namespace

void replace_swapchains(Device& device) {
  device.calls.CreateSwapchainKHR = create;
  device.calls.DestroySwapchainKHR = [](auto, auto chain, auto) { delete object_of<Swapchain>(chain); };
  device.calls.GetSwapchainImagesKHR = [](auto, auto chain, auto count, auto out) {
    return give_list(object_of<Swapchain>(chain)->images, count, out);
  };
  device.calls.AcquireNextImageKHR = acquire;
  device.calls.QueuePresentKHR = present;
}

}  // namespace ringside::test::shim
