#include "overlay/vulkan/painter.hpp"

#include <cstring>

namespace ringside::vk {
namespace {

constexpr VkFormat texture_format = VK_FORMAT_R8G8B8A8_UNORM;
constexpr std::uint32_t workgroup_side = 8;  // as in shaders/blend.comp

constexpr Use copy_source{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT,
                          VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
constexpr Use copy_destination{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                               VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL};
constexpr Use blending{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                       VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};

VkBufferImageCopy copy_of(VkRect2D area) {
  return {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
          .imageOffset = {area.offset.x, area.offset.y, 0},
          .imageExtent = {area.extent.width, area.extent.height, 1}};
}

VkDeviceSize pixel_count(VkExtent2D size) { return VkDeviceSize{size.width} * size.height; }

}  // namespace

Painter::Painter(const Context& vk, const Pipeline& pipeline, const Target& target, const Plan& plan)
    : vk_(vk),
      pipeline_(pipeline),
      plan_(plan),
      format_(target.format),
      image_size_(target.size),
      mutable_format_(target.mutable_format),
      objects_(vk) {
  texture_ = objects_.image(texture_format, plan.hud_size,
                            VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  if (plan.method != Method::quad) {
    const VkDeviceSize pixel_bytes = plan.constants.packing >= Packing::rgba16_float ? 8 : 4;
    area_copy_ =
        objects_.device_buffer(pixel_count(plan.constants.placement.area.extent) * pixel_bytes,
                               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                   VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  }
  set_ = make_descriptor_set();
  pool_ = objects_.command_pool(plan.family);
  for (std::size_t i = 0; i < staging_count; ++i) {
    stagings_[i] = objects_.host_buffer(pixel_count(plan.hud_size) * 4, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
    uploads_[i] = objects_.record(
        pool_, [&](VkCommandBuffer commands) { record_upload(commands, stagings_[i].handle); });
  }
}

VkDescriptorSet Painter::make_descriptor_set() {
  const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1},
                                        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
  const VkDescriptorSet set = objects_.descriptor_set(pipeline_.set_layout, sizes);
  const VkDescriptorImageInfo texture{pipeline_.sampler, objects_.view(texture_, texture_format),
                                      VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
  const VkDescriptorBufferInfo pixels{area_copy_.handle, 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSet writes[] = {
      {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 0, 0, 1, sizes[0].type, &texture},
      {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 1, 0, 1, sizes[1].type, nullptr, &pixels}};
  vk_.UpdateDescriptorSets(vk_.device, plan_.method == Method::quad ? 1 : 2, writes, 0, nullptr);
  return set;
}

void Painter::stage(std::size_t staging, std::span<const std::uint32_t> pixels) {
  std::memcpy(stagings_[staging].mapped, pixels.data(), pixels.size_bytes());
}

void Painter::record_upload(VkCommandBuffer commands, VkBuffer staging) const {
  const VkPipelineStageFlags shader = plan_.method == Method::quad ? VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT
                                                                   : VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  image_barrier(vk_, commands, texture_, {shader, 0}, copy_destination);
  const VkBufferImageCopy whole = copy_of({{}, plan_.hud_size});
  vk_.CmdCopyBufferToImage(commands, staging, texture_, copy_destination.layout, 1, &whole);
  image_barrier(vk_, commands, texture_, copy_destination,
                {shader, VK_ACCESS_SHADER_READ_BIT, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL});
}

void Painter::bind(VkCommandBuffer commands, VkPipelineBindPoint point) const {
  vk_.CmdBindPipeline(commands, point, pipeline_.handle);
  vk_.CmdBindDescriptorSets(commands, point, pipeline_.layout, 0, 1, &set_, 0, nullptr);
  vk_.CmdPushConstants(commands, pipeline_.layout, pipeline_.stage, 0, sizeof plan_.constants,
                       &plan_.constants);
}

void Painter::draw_quad(VkCommandBuffer commands, VkFramebuffer framebuffer) const {
  const VkRect2D area = plan_.constants.placement.area;
  const VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pipeline_.pass,
                                    framebuffer, area};
  const VkViewport viewport{static_cast<float>(area.offset.x),
                            static_cast<float>(area.offset.y),
                            static_cast<float>(area.extent.width),
                            static_cast<float>(area.extent.height),
                            0,
                            1};
  vk_.CmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
  vk_.CmdSetViewport(commands, 0, 1, &viewport);
  vk_.CmdSetScissor(commands, 0, 1, &area);
  vk_.CmdDraw(commands, 3, 1, 0, 0);
  vk_.CmdEndRenderPass(commands);
}

void Painter::blend_through_buffer(VkCommandBuffer commands, VkImage image) const {
  const VkRect2D area = plan_.constants.placement.area;
  const VkBufferImageCopy region = copy_of(area);
  Use image_use{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
  // The previous frame's painting used the same buffer.
  memory_barrier(vk_, commands, {blending.stage | copy_source.stage, VK_ACCESS_SHADER_WRITE_BIT},
                 {blending.stage | copy_source.stage, blending.access | copy_destination.access});
  if (plan_.method == Method::copy_back) {
    image_barrier(vk_, commands, image, image_use, copy_source);
    image_use = copy_source;
    vk_.CmdCopyImageToBuffer(commands, image, copy_source.layout, area_copy_.handle, 1, &region);
    memory_barrier(vk_, commands, copy_destination, blending);
  }
  bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
  const auto groups = [](std::uint32_t pixels) { return (pixels + workgroup_side - 1) / workgroup_side; };
  vk_.CmdDispatch(commands, groups(area.extent.width), groups(area.extent.height), 1);
  memory_barrier(vk_, commands, blending, copy_source);
  image_barrier(vk_, commands, image, image_use, copy_destination);
  vk_.CmdCopyBufferToImage(commands, area_copy_.handle, image, copy_destination.layout, 1, &region);
  image_barrier(vk_, commands, image, copy_destination,
                {VK_PIPELINE_STAGE_TRANSFER_BIT, 0, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR});
}

VkCommandBuffer Painter::record_paint(VkImage image) {
  // An image can be acquired again before its last painting has finished.
  constexpr VkCommandBufferUsageFlags again = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
  if (plan_.method != Method::quad) {
    return objects_.record(
        pool_, [&](VkCommandBuffer commands) { blend_through_buffer(commands, image); }, again);
  }
  // A mutable chain may have usages that its own format does not support.
  const VkImageViewUsageCreateInfo attachment_only{VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, nullptr,
                                                   VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
  const auto view = objects_.view(image, format_, mutable_format_ ? &attachment_only : nullptr);
  const auto framebuffer =
      objects_.make(vk_.CreateFramebuffer, vk_.DestroyFramebuffer,
                    {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pipeline_.pass, 1, &view,
                     image_size_.width, image_size_.height, 1});
  return objects_.record(
      pool_, [&](VkCommandBuffer commands) { draw_quad(commands, framebuffer); }, again);
}

}  // namespace ringside::vk
