#include "layer/timing/shader_clock.hpp"

#include <algorithm>

std::string_view embedded_stamp_vert();

namespace ringside {
namespace {

constexpr VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                               VK_SHADER_STAGE_VERTEX_BIT};

VkPipeline make_pipeline(const vk::Context& vk, vk::Objects& objects, VkRenderPass pass,
                         VkPipelineLayout layout) {
  vk::Objects modules(vk);
  const auto stage = modules.shader_stage(VK_SHADER_STAGE_VERTEX_BIT, embedded_stamp_vert());
  const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo points{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
  const VkPipelineRasterizationStateCreateInfo discard{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .rasterizerDiscardEnable = VK_TRUE,
      .lineWidth = 1};
  return objects.pipeline({.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                           .stageCount = 1,
                           .pStages = &stage,
                           .pVertexInputState = &input,
                           .pInputAssemblyState = &points,
                           .pRasterizationState = &discard,
                           .layout = layout,
                           .renderPass = pass});
}

VkDescriptorSet describe(const vk::Context& vk, vk::Objects& objects, VkDescriptorSetLayout layout,
                         VkBuffer log) {
  const VkDescriptorPoolSize size{binding.descriptorType, 1};
  const VkDescriptorSet set = objects.descriptor_set(layout, {&size, 1});
  const VkDescriptorBufferInfo whole{log, 0, VK_WHOLE_SIZE};
  const VkWriteDescriptorSet write{
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 0, 0, 1, size.type, nullptr, &whole};
  vk.UpdateDescriptorSets(vk.device, 1, &write, 0, nullptr);
  return set;
}

VkCommandBuffer record(const vk::Context& vk, vk::Objects& objects, VkCommandPool pool, VkBuffer log) {
  constexpr VkSubpassDescription no_attachments{};
  const auto set_layout =
      objects.make(vk.CreateDescriptorSetLayout, vk.DestroyDescriptorSetLayout,
                   {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
  const auto layout =
      objects.make(vk.CreatePipelineLayout, vk.DestroyPipelineLayout,
                   {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout});
  const auto pass =
      objects.make(vk.CreateRenderPass, vk.DestroyRenderPass,
                   {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 0, nullptr, 1, &no_attachments});
  const auto framebuffer =
      objects.make(vk.CreateFramebuffer, vk.DestroyFramebuffer,
                   {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 0, nullptr, 1, 1, 1});
  const VkPipeline pipeline = make_pipeline(vk, objects, pass, layout);
  const VkDescriptorSet set = describe(vk, objects, set_layout, log);
  const auto commands = [&](VkCommandBuffer buffer) {
    constexpr vk::Use appending{VK_PIPELINE_STAGE_VERTEX_SHADER_BIT,
                                VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    const VkRenderPassBeginInfo begin{
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer, {{}, {1, 1}}};
    // Older lavapipe skips a barrier that comes first in its buffer, and its rasteriser would still be at
    // work.
    vk.CmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vk::memory_barrier(vk, buffer, {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, appending.access}, appending);
    vk.CmdBeginRenderPass(buffer, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vk.CmdBindDescriptorSets(buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set, 0, nullptr);
    vk.CmdDraw(buffer, 1, 1, 0, 0);
    vk.CmdEndRenderPass(buffer);
    vk::memory_barrier(vk, buffer, appending, {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT});
  };
  return objects.record(pool, commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
}

}  // namespace

// As in shaders/stamp.vert, where a counter comes before the entries. The number is written last.
struct ShaderClock::Entry {
  volatile std::uint32_t time, number;
};

ShaderClock::ShaderClock(const vk::Context& vk, vk::Objects& objects, VkCommandPool pool,
                         std::uint32_t capacity, std::uint64_t first)
    : times_(capacity), collected_(first) {
  const std::uint32_t words = 1 + 2 * capacity;
  const vk::Buffer log =
      objects.host_buffer(words * sizeof(std::uint32_t), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
  auto* const counter = static_cast<std::uint32_t*>(log.mapped);
  std::fill_n(counter, words, static_cast<std::uint32_t>(first - 1));
  *counter = static_cast<std::uint32_t>(first);
  entries_ = reinterpret_cast<const Entry*>(counter + 1);
  take_time_ = record(vk, objects, pool, log.handle);
}

__attribute__((no_sanitize("thread"))) void ShaderClock::collect() {
  const Nanos began = now();
  for (;; ++collected_) {
    const auto place = static_cast<std::size_t>(collected_ % times_.size());
    if (entries_[place].number != static_cast<std::uint32_t>(collected_)) break;
    times_[place] = not_before_ += entries_[place].time - static_cast<std::uint32_t>(not_before_);
  }
  // The shader's thread may be held up between reading the clock and writing it down.
  not_before_ = std::max(not_before_, began - second);
}

std::optional<std::uint64_t> ShaderClock::time(std::uint64_t number) const {
  if (number >= collected_) return std::nullopt;
  return times_[static_cast<std::size_t>(number % times_.size())];
}

}  // namespace ringside
