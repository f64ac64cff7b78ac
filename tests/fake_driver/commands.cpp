#include <cstring>

#include "tests/fake_driver/driver.hpp"

namespace ringside::test::fake {
namespace {

CommandBuffer& buffer_of(VkCommandBuffer handle) { return *reinterpret_cast<CommandBuffer*>(handle); }

void record(VkCommandBuffer handle, std::string_view families, Command command) {
  CommandBuffer& buffer = buffer_of(handle);
  if (families.find(buffer.pool->family) == std::string_view::npos)
    misuse("a command that its queue family lacks");
  buffer.commands.push_back(std::move(command));
}

void write_timestamp(VkCommandBuffer handle, VkPipelineStageFlagBits, VkQueryPool pool, std::uint32_t index) {
  QueryPool::Query& query = object_of<QueryPool>(pool)->queries.at(index);
  const auto write = [&query](Nanos time) {
    if (!std::exchange(query.reset, false)) misuse("a timestamp written without a reset");
    query.available = true;
    query.ticks = gpu_ticks(time);
  };
  record(handle, "gct", {0, write, &query});
}

void reset_queries(VkCommandBuffer handle, VkQueryPool pool, std::uint32_t first, std::uint32_t count) {
  record(handle, "gcn", {0, [=](Nanos) {
                           for (std::uint32_t i = first; i < first + count; ++i) {
                             QueryPool::Query& query = object_of<QueryPool>(pool)->queries.at(i);
                             query = {.reset = true, .busy_until = query.busy_until};
                           }
                         }});
}

void copy_queries(VkCommandBuffer handle, VkQueryPool pool, std::uint32_t first, std::uint32_t count,
                  VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride, VkQueryResultFlags) {
  record(handle, "gcn", {0, [=](Nanos) {
                           for (std::uint32_t i = 0; i < count; ++i) {
                             std::memcpy(object_of<Buffer>(buffer)->bytes + offset + i * stride,
                                         &object_of<QueryPool>(pool)->queries.at(first + i).ticks, 8);
                           }
                         }});
}

void fill_buffer(VkCommandBuffer handle, VkBuffer target, VkDeviceSize offset, VkDeviceSize size,
                 std::uint32_t word) {
  const Buffer& buffer = *object_of<Buffer>(target);
  if (size == VK_WHOLE_SIZE) size = buffer.size;
  if (size > sizeof word || buffer.bytes == nullptr)
    return record(handle, "gctn", {static_cast<Nanos>(size / 4)});
  record(handle, "gctn",
         {0, [=, bytes = buffer.bytes](Nanos) { std::memcpy(bytes + offset, &word, sizeof word); }});
}

}  // namespace

void add_command_functions(EntryPoints& table) {
  ENTRY_POINT(table, CreateCommandPool, [](auto device, auto info, auto, auto out) {
    auto& pool = InDriver(device).make<CommandPool>(out);
    pool.family_index = info->queueFamilyIndex;
    pool.family = config().families.at(info->queueFamilyIndex);
    return VK_SUCCESS;
  });
  ENTRY_POINT(table, AllocateCommandBuffers, [](auto, auto info, auto out) {
    auto* pool = object_of<CommandPool>(info->commandPool);
    for (std::uint32_t i = 0; i < info->commandBufferCount; ++i) {
      out[i] = reinterpret_cast<VkCommandBuffer>(&pool->buffers.emplace_back(CommandBuffer{.pool = pool}));
    }
    return VK_SUCCESS;
  });
  ENTRY_POINT(table, BeginCommandBuffer, [](auto handle, auto info) {
    buffer_of(handle).commands.clear();
    buffer_of(handle).simultaneous = (info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;
    return VK_SUCCESS;
  });
  ENTRY_POINT(table, EndCommandBuffer, [](auto) { return VK_SUCCESS; });
  ENTRY_POINT(table, CmdWriteTimestamp, write_timestamp);
  ENTRY_POINT(table, CmdResetQueryPool, reset_queries);
  ENTRY_POINT(table, CmdCopyQueryPoolResults, copy_queries);
  ENTRY_POINT(table, CmdFillBuffer, fill_buffer);
  ENTRY_POINT(table, CmdBindPipeline,
              [](auto handle, auto, auto) { buffer_of(handle).pipeline_bound = true; });
  ENTRY_POINT(table, CmdDispatch, [](auto handle, auto micros, auto, auto) {
    record(handle, "gcn", {buffer_of(handle).pipeline_bound ? config().draw_time : micros * microsecond});
  });
  ENTRY_POINT(table, CmdDraw, [](auto handle, auto...) { record(handle, "g", {config().draw_time}); });
  const auto nothing = [](auto...) {};
  ENTRY_POINT(table, CmdPipelineBarrier, nothing);
  ENTRY_POINT(table, CmdClearColorImage, nothing);
  ENTRY_POINT(table, CmdCopyBufferToImage, nothing);
  ENTRY_POINT(table, CmdCopyImageToBuffer, nothing);
  ENTRY_POINT(table, CmdBeginRenderPass, nothing);
  ENTRY_POINT(table, CmdEndRenderPass, nothing);
  ENTRY_POINT(table, CmdBindDescriptorSets, nothing);
  ENTRY_POINT(table, CmdPushConstants, nothing);
  ENTRY_POINT(table, CmdSetViewport, nothing);
  ENTRY_POINT(table, CmdSetScissor, nothing);
}

}  // namespace ringside::test::fake
