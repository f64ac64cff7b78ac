#pragma once

#include <array>
#include <span>

#include "overlay/vulkan/pipeline.hpp"

namespace ringside::vk {

// The HUD's cached texture at one size, and the pre-recorded commands that put it on one swapchain from one
// queue family. It only records: its owner submits, and knows when the GPU is done.
class Painter {
 public:
  static constexpr std::size_t staging_count = 2;

  struct Plan {
    std::uint32_t family;
    Method method;
    VkExtent2D hud_size;
    PushConstants constants;
  };

  Painter(const Context& vk, const Pipeline& pipeline, const Target& target, const Plan& plan);

  // Fills a staging buffer, whose upload() then replaces the texture.
  void stage(std::size_t staging, std::span<const std::uint32_t> pixels);
  VkCommandBuffer upload(std::size_t staging) const { return uploads_[staging]; }

  // The commands that paint one image. They may be pending several times at once.
  VkCommandBuffer record_paint(VkImage image);

  void abandon() { objects_.abandon(); }

 private:
  VkDescriptorSet make_descriptor_set();
  void record_upload(VkCommandBuffer commands, VkBuffer staging) const;
  void bind(VkCommandBuffer commands, VkPipelineBindPoint point) const;
  void draw_quad(VkCommandBuffer commands, VkFramebuffer framebuffer) const;
  void blend_through_buffer(VkCommandBuffer commands, VkImage image) const;

  const Context& vk_;
  const Pipeline& pipeline_;
  Plan plan_;
  VkFormat format_;
  VkExtent2D image_size_;
  bool mutable_format_;
  Objects objects_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkImage texture_ = VK_NULL_HANDLE;
  Buffer area_copy_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  std::array<Buffer, staging_count> stagings_;
  std::array<VkCommandBuffer, staging_count> uploads_{};
};

}  // namespace ringside::vk
