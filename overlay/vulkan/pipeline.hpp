#pragma once

#include "overlay/vulkan/objects.hpp"
#include "overlay/vulkan/placement.hpp"
#include "overlay/vulkan/target.hpp"

namespace ringside::vk {

// As in shaders/hud.glsl.
struct PushConstants {
  Placement placement;
  Encoding encoding;
  float white_nits;
  Packing packing;
  VkBool32 opaque;
};

// A graphics pipeline that draws three vertices with no inputs and blends premultiplied colours. Its viewport
// and scissor are dynamic.
VkPipeline make_triangle_pipeline(const Context& vk, Objects& objects, VkRenderPass pass,
                                  VkPipelineLayout layout, std::string_view vertex_spirv,
                                  std::string_view fragment_spirv);

// What compositing needs that outlives a swapchain. Compiling it is slow.
class Pipeline {
 public:
  // With no format, the compute pipeline of the copying methods.
  Pipeline(const Context& vk, VkFormat attachment_format);

  Objects objects;
  VkSampler sampler = VK_NULL_HANDLE;
  VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkRenderPass pass = VK_NULL_HANDLE;
  VkPipeline handle = VK_NULL_HANDLE;
  VkShaderStageFlags stage;
};

}  // namespace ringside::vk
