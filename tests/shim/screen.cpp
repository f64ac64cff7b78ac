#include <cstdio>
#include <fstream>
#include <span>

#include "tests/shim/shim.hpp"

namespace ringside::test::shim {
namespace {

// Ordinary images, and for each the commands that copy it to where the host can read it.
struct Swapchain {
  explicit Swapchain(const vk::Context& vk) : objects(vk) {}
  vk::Objects objects;
  std::string file;
  std::vector<VkImage> images;
  std::vector<VkCommandBuffer> copies;
  std::span<const char> pixels;
  std::uint32_t acquired = 0;
};

VkImage make_image(const vk::Context& vk, vk::Objects& objects, const VkSwapchainCreateInfoKHR& info) {
  const VkImage image =
      objects.make(vk.CreateImage, vk.DestroyImage,
                   {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                    nullptr,
                    VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT,
                    VK_IMAGE_TYPE_2D,
                    info.imageFormat,
                    {info.imageExtent.width, info.imageExtent.height, 1},
                    1,
                    info.imageArrayLayers,
                    VK_SAMPLE_COUNT_1_BIT,
                    VK_IMAGE_TILING_OPTIMAL,
                    info.imageUsage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs{};
  vk.GetImageMemoryRequirements(vk.device, image, &needs);
  vk.BindImageMemory(vk.device, image, objects.allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0);
  return image;
}

void submit_and_wait(const Device& device, VkCommandBuffer commands) {
  const VkSubmitInfo batch{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  device.next.QueueSubmit(device.queue, 1, &batch, VK_NULL_HANDLE);
  device.next.QueueWaitIdle(device.queue);
}

VkResult create(VkDevice handle, const VkSwapchainCreateInfoKHR* info, const VkAllocationCallbacks*,
                VkSwapchainKHR* out) {
  static int windows = 0;
  const Device& device = device_of(lower, handle);
  const vk::Context& vk = device.next;
  auto* swapchain = new Swapchain(vk);
  swapchain->file = info->oldSwapchain != VK_NULL_HANDLE ? object_of<Swapchain>(info->oldSwapchain)->file
                                                         : text("{}/{}", options().word("screen"), windows++);
  const auto [width, height] = info->imageExtent;
  const std::size_t bytes =
      std::size_t{width} * height * (info->imageFormat == VK_FORMAT_R16G16B16A16_SFLOAT ? 8 : 4);
  vk::Objects& objects = swapchain->objects;
  const vk::Buffer pixels =
      objects.host_buffer(bytes, VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  std::fill_n(static_cast<char*>(pixels.mapped), bytes, 0);
  swapchain->pixels = {static_cast<const char*>(pixels.mapped), bytes};

  constexpr VkPipelineStageFlags any = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  constexpr vk::Use presented{any, VK_ACCESS_MEMORY_WRITE_BIT, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR},
      copied{any, VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT, VK_IMAGE_LAYOUT_GENERAL};
  const VkBufferImageCopy whole{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {width, height, 1}};
  const VkCommandPool pool = objects.command_pool(0);
  for (std::uint32_t i = 0; i < info->minImageCount; ++i) {
    const VkImage image = swapchain->images.emplace_back(make_image(vk, objects, *info));
    submit_and_wait(device, objects.record(pool, [&](VkCommandBuffer blacken) {
      vk::image_barrier(vk, blacken, image, {any, 0}, copied);
      vk.CmdCopyBufferToImage(blacken, pixels.handle, image, copied.layout, 1, &whole);
      vk::image_barrier(vk, blacken, image, copied, presented);
    }));
    swapchain->copies.push_back(objects.record(pool, [&](VkCommandBuffer copy) {
      vk::image_barrier(vk, copy, image, presented, copied);
      vk.CmdCopyImageToBuffer(copy, image, copied.layout, pixels.handle, 1, &whole);
      vk::image_barrier(vk, copy, image, copied, presented);
      vk::memory_barrier(vk, copy, copied, {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT});
    }));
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
void save(const Device& device, const Swapchain& swapchain, std::uint32_t image) {
  submit_and_wait(device, swapchain.copies[image]);
  const std::string draft = swapchain.file + ".part";
  std::ofstream(draft, std::ios::binary).write(swapchain.pixels.data(), std::ssize(swapchain.pixels));
  std::rename(draft.c_str(), swapchain.file.c_str());
}

VkResult present(VkQueue queue, const VkPresentInfoKHR* info) {
  const Device& device = device_of(lower, queue);
  const vk::Context& vk = device.next;
  const std::vector<VkPipelineStageFlags> stages(info->waitSemaphoreCount,
                                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  const VkSubmitInfo wait{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, info->waitSemaphoreCount,
                          info->pWaitSemaphores, stages.data()};
  vk.QueueSubmit(queue, 1, &wait, VK_NULL_HANDLE);
  vk.QueueWaitIdle(queue);
  for (std::uint32_t i = 0; i < info->swapchainCount; ++i) {
    save(device, *object_of<Swapchain>(info->pSwapchains[i]), info->pImageIndices[i]);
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
