#include "overlay/vulkan/objects.hpp"

#include "sampler/base/text.hpp"

namespace ringside::vk {
namespace {

constexpr VkImageSubresourceRange first_layer{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

std::string describe(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      return "out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return "out of video memory";
    case VK_ERROR_DEVICE_LOST:
      return "the GPU was lost";
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      return "no Vulkan driver is installed";
    default:
      return text("VkResult {}", static_cast<int>(result));
  }
}

}  // namespace

Error::Error(VkResult code, std::string_view doing)
    : std::runtime_error(text("Vulkan error while {}: {}", doing, describe(code))), result(code) {}

VkResult check(VkResult result, std::string_view doing) {
  if (result < 0) throw Error(result, doing);
  return result;
}

Objects::~Objects() {
  for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
}

VkFence Objects::fence(VkFenceCreateFlags flags) {
  return make(vk_.CreateFence, vk_.DestroyFence,
              {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = flags});
}

VkSemaphore Objects::semaphore() {
  return make(vk_.CreateSemaphore, vk_.DestroySemaphore, {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
}

VkDeviceMemory Objects::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags required,
                                 VkMemoryPropertyFlags preferred) {
  for (const VkMemoryPropertyFlags wanted : {required | preferred, required}) {
    for (std::uint32_t type = 0; type < vk_.memory.memoryTypeCount; ++type) {
      const bool allowed = (needs.memoryTypeBits >> type & 1) != 0;
      if (!allowed || (vk_.memory.memoryTypes[type].propertyFlags & wanted) != wanted) continue;
      return make(vk_.AllocateMemory, vk_.FreeMemory,
                  {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type});
    }
  }
  throw Error(VK_ERROR_OUT_OF_DEVICE_MEMORY, "choosing a memory type");
}

Buffer Objects::buffer(VkDeviceSize size, VkBufferUsageFlags usage, bool on_host) {
  Buffer made{make(vk_.CreateBuffer, vk_.DestroyBuffer,
                   {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage})};
  VkMemoryRequirements needs{};
  vk_.GetBufferMemoryRequirements(vk_.device, made.handle, &needs);
  constexpr VkMemoryPropertyFlags coherent =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const auto memory = on_host ? allocate(needs, coherent, VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
                              : allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  check(vk_.BindBufferMemory(vk_.device, made.handle, memory, 0), "binding a buffer");
  if (on_host)
    check(vk_.MapMemory(vk_.device, memory, 0, VK_WHOLE_SIZE, 0, &made.mapped), "mapping a buffer");
  return made;
}

Buffer Objects::device_buffer(VkDeviceSize size, VkBufferUsageFlags usage) {
  return buffer(size, usage, false);
}
Buffer Objects::host_buffer(VkDeviceSize size, VkBufferUsageFlags usage) { return buffer(size, usage, true); }

VkImage Objects::image(VkFormat format, VkExtent2D size, VkImageUsageFlags usage) {
  const auto made = make(vk_.CreateImage, vk_.DestroyImage,
                         {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                          .imageType = VK_IMAGE_TYPE_2D,
                          .format = format,
                          .extent = {size.width, size.height, 1},
                          .mipLevels = 1,
                          .arrayLayers = 1,
                          .samples = VK_SAMPLE_COUNT_1_BIT,
                          .usage = usage});
  VkMemoryRequirements needs{};
  vk_.GetImageMemoryRequirements(vk_.device, made, &needs);
  check(vk_.BindImageMemory(vk_.device, made, allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0),
        "binding an image");
  return made;
}

VkImageView Objects::view(VkImage image, VkFormat format, const void* next) {
  return make(vk_.CreateImageView, vk_.DestroyImageView,
              {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
               .pNext = next,
               .image = image,
               .viewType = VK_IMAGE_VIEW_TYPE_2D,
               .format = format,
               .subresourceRange = first_layer});
}

VkPipelineShaderStageCreateInfo Objects::shader_stage(VkShaderStageFlagBits stage, std::string_view spirv) {
  const VkShaderModule module = make(vk_.CreateShaderModule, vk_.DestroyShaderModule,
                                     {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = spirv.size(),
                                      .pCode = reinterpret_cast<const std::uint32_t*>(spirv.data())});
  return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main"};
}

VkPipeline Objects::pipeline(const VkGraphicsPipelineCreateInfo& info) {
  VkPipeline made = VK_NULL_HANDLE;
  check(vk_.CreateGraphicsPipelines(vk_.device, VK_NULL_HANDLE, 1, &info, nullptr, &made),
        "compiling a pipeline");
  return own(made, vk_.DestroyPipeline);
}

VkPipeline Objects::compute_pipeline(VkPipelineLayout layout, std::string_view spirv) {
  Objects modules(vk_);
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = modules.shader_stage(VK_SHADER_STAGE_COMPUTE_BIT, spirv),
                                         .layout = layout};
  VkPipeline made = VK_NULL_HANDLE;
  check(vk_.CreateComputePipelines(vk_.device, VK_NULL_HANDLE, 1, &info, nullptr, &made),
        "compiling a pipeline");
  return own(made, vk_.DestroyPipeline);
}

VkDescriptorSet Objects::descriptor_set(VkDescriptorSetLayout layout,
                                        std::span<const VkDescriptorPoolSize> contents) {
  const auto pool = make(vk_.CreateDescriptorPool, vk_.DestroyDescriptorPool,
                         {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1,
                          static_cast<std::uint32_t>(contents.size()), contents.data()});
  const VkDescriptorSetAllocateInfo one{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                        &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vk_.AllocateDescriptorSets(vk_.device, &one, &set), "allocating a descriptor set");
  return set;
}

VkCommandPool Objects::command_pool(std::uint32_t family, VkCommandPoolCreateFlags flags) {
  return make(vk_.CreateCommandPool, vk_.DestroyCommandPool,
              {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, flags, family});
}

VkCommandBuffer Objects::record(VkCommandPool pool, const std::function<void(VkCommandBuffer)>& commands,
                                VkCommandBufferUsageFlags flags) {
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer buffer = VK_NULL_HANDLE;
  check(vk_.AllocateCommandBuffers(vk_.device, &one, &buffer), "allocating a command buffer");
  if (vk_.set_loader_data != nullptr)
    check(vk_.set_loader_data(vk_.device, buffer), "registering a command buffer");
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = flags};
  check(vk_.BeginCommandBuffer(buffer, &begin), "recording");
  commands(buffer);
  check(vk_.EndCommandBuffer(buffer), "recording");
  return buffer;
}

void memory_barrier(const Context& vk, VkCommandBuffer commands, Use before, Use after) {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, before.access, after.access};
  vk.CmdPipelineBarrier(commands, before.stage, after.stage, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

void image_barrier(const Context& vk, VkCommandBuffer commands, VkImage image, Use before, Use after) {
  const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .srcAccessMask = before.access,
                                     .dstAccessMask = after.access,
                                     .oldLayout = before.layout,
                                     .newLayout = after.layout,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .image = image,
                                     .subresourceRange = first_layer};
  vk.CmdPipelineBarrier(commands, before.stage, after.stage, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

}  // namespace ringside::vk
