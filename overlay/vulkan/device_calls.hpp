#pragma once

#include <vulkan/vulkan_core.h>

// Newer than the oldest headers that Ringside builds with. They are only forwarded, so pointers will do.
#ifndef VK_EXT_shader_object
using PFN_vkCreateShadersEXT = VkResult (*)(VkDevice, uint32_t, const void*, const VkAllocationCallbacks*,
                                            void*);
#endif
#ifndef VK_KHR_present_wait2
using PFN_vkWaitForPresent2KHR = VkResult (*)(VkDevice, VkSwapchainKHR, const void*);
#endif

// Every device function that Ringside calls or forwards. A layer must not call the loader's exports.
// clang-format off
#define RINGSIDE_DEVICE_CALLS(CALL) \
  CALL(QueueSubmit) CALL(QueuePresentKHR) CALL(AcquireNextImageKHR) CALL(QueueSubmit2) CALL(QueueSubmit2KHR) \
  CALL(AcquireNextImage2KHR) CALL(WaitForFences) CALL(WaitSemaphores) CALL(WaitSemaphoresKHR) \
  CALL(QueueBindSparse) CALL(QueueWaitIdle) CALL(DeviceWaitIdle) CALL(WaitForPresentKHR) \
  CALL(DestroyDevice) CALL(GetDeviceQueue) CALL(GetDeviceQueue2) \
  CALL(CreateSwapchainKHR) CALL(DestroySwapchainKHR) CALL(GetSwapchainImagesKHR) \
  CALL(CreateSemaphore) CALL(DestroySemaphore) CALL(SignalSemaphore) CALL(SignalSemaphoreKHR) \
  CALL(ImportSemaphoreFdKHR) CALL(CreateFence) CALL(DestroyFence) CALL(ResetFences) CALL(GetFenceStatus) \
  CALL(CreateQueryPool) CALL(DestroyQueryPool) CALL(ResetQueryPoolEXT) \
  CALL(GetQueryPoolResults) CALL(GetCalibratedTimestampsEXT) \
  CALL(AllocateMemory) CALL(FreeMemory) CALL(MapMemory) \
  CALL(CreateBuffer) CALL(DestroyBuffer) CALL(GetBufferMemoryRequirements) CALL(BindBufferMemory) \
  CALL(CreateImage) CALL(DestroyImage) CALL(GetImageMemoryRequirements) CALL(BindImageMemory) \
  CALL(CreateImageView) CALL(DestroyImageView) CALL(CreateSampler) CALL(DestroySampler) \
  CALL(CreateRenderPass) CALL(DestroyRenderPass) CALL(CreateFramebuffer) CALL(DestroyFramebuffer) \
  CALL(CreateShadersEXT) CALL(WaitForPresent2KHR) \
  CALL(CreateShaderModule) CALL(DestroyShaderModule) CALL(CreatePipelineLayout) CALL(DestroyPipelineLayout) \
  CALL(CreateGraphicsPipelines) CALL(CreateComputePipelines) CALL(CreateRayTracingPipelinesKHR) \
  CALL(DestroyPipeline) CALL(CreateDescriptorSetLayout) CALL(DestroyDescriptorSetLayout) \
  CALL(CreateDescriptorPool) CALL(DestroyDescriptorPool) CALL(AllocateDescriptorSets) CALL(UpdateDescriptorSets) \
  CALL(CreateCommandPool) CALL(DestroyCommandPool) CALL(AllocateCommandBuffers) \
  CALL(BeginCommandBuffer) CALL(EndCommandBuffer) CALL(CmdPipelineBarrier) \
  CALL(CmdResetQueryPool) CALL(CmdWriteTimestamp) CALL(CmdCopyQueryPoolResults) CALL(CmdFillBuffer) \
  CALL(CmdCopyBufferToImage) CALL(CmdCopyImageToBuffer) CALL(CmdBeginRenderPass) CALL(CmdEndRenderPass) \
  CALL(CmdBindPipeline) CALL(CmdBindDescriptorSets) CALL(CmdPushConstants) CALL(CmdSetViewport) \
  CALL(CmdSetScissor) CALL(CmdDraw) CALL(CmdDispatch)
// clang-format on

namespace ringside::vk {

// A function that the device lacks is null.
struct DeviceCalls {
#define RINGSIDE_DECLARE(name) PFN_vk##name name = nullptr;
  RINGSIDE_DEVICE_CALLS(RINGSIDE_DECLARE)
#undef RINGSIDE_DECLARE

  void load(VkDevice device, PFN_vkGetDeviceProcAddr get) {
#define RINGSIDE_LOAD(name) name = reinterpret_cast<PFN_vk##name>(get(device, "vk" #name));
    RINGSIDE_DEVICE_CALLS(RINGSIDE_LOAD)
#undef RINGSIDE_LOAD
  }
};

// A device, with what is needed to make objects on it.
struct Context : DeviceCalls {
  VkDevice device = VK_NULL_HANDLE;
  // In a layer, the loader's function that makes a new command buffer usable by the layers below.
  VkResult (*set_loader_data)(VkDevice, void*) = nullptr;
  VkPhysicalDeviceMemoryProperties memory{};
};

}  // namespace ringside::vk
