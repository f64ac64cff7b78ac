#include "layer/hooks/batch_view.hpp"
#include "tests/fake_driver/driver.hpp"

namespace ringside::test::fake {
namespace {

VkCommandBuffer handle_in(VkCommandBuffer entry) { return entry; }
VkCommandBuffer handle_in(const VkCommandBufferSubmitInfo& entry) { return entry.commandBuffer; }

CommandBuffer* take(const Queue& queue, VkCommandBuffer handle) {
  auto* buffer = reinterpret_cast<CommandBuffer*>(handle);
  if (buffer->pool->family_index != queue.family) misuse("a command buffer on another family's queue");
  if (buffer->busy_until > now() && !buffer->simultaneous) misuse("a pending command buffer submitted again");
  if (buffer->loader_data != queue.loader_data) misuse("a command buffer without the loader's data");
  buffer->busy_until = never;
  for (const Command& command : buffer->commands) {
    if (command.timestamp != nullptr) command.timestamp->busy_until = never;
  }
  return buffer;
}

template <typename Info>
VkResult submit(VkQueue handle, std::uint32_t count, const Info* batches, VkFence fence_handle) {
  const OnQueue on(handle);
  for (const Info& info : std::span(batches, count))
    spin(config().buffer_cost * static_cast<Nanos>(batch::buffers(info).size()));
  const InDriver device(*on.queue.device);
  for (const Info& info : std::span(batches, count)) {
    if constexpr (std::is_same_v<Info, VkSubmitInfo>) {
      if (std::count(info.pWaitDstStageMask, info.pWaitDstStageMask + info.waitSemaphoreCount, 0U) > 0)
        misuse("a wait without a stage");
    }
    Job& job = on.queue.waiting.emplace_back(Job{now()});
    batch::each_semaphore(
        info,
        [&](VkSemaphore semaphore, std::uint64_t value) {
          job.waits.push_back(wait_point(semaphore, value));
        },
        [&](VkSemaphore semaphore, std::uint64_t value) {
          job.signals.push_back(signal_point(semaphore, value));
        });
    for (const auto& entry : batch::buffers(info)) job.buffers.push_back(take(on.queue, handle_in(entry)));
  }
  if (auto* fence = object_of<Fence>(fence_handle)) {
    if (fence->signalled_at != never || fence->busy_until == never)
      misuse("a fence submitted without a reset");
    fence->busy_until = never;
    on.queue.waiting.push_back({.submitted = now(), .fence = fence});
  }
  return VK_SUCCESS;
}

Nanos idle_at(const Queue& queue) {
  return queue.waiting.empty() ? queue.free_at + config().retire_time : never;
}

VkResult wait_for_fences(VkDevice handle, std::uint32_t count, const VkFence* fences, VkBool32,
                         std::uint64_t timeout) {
  InDriver device(handle);
  for (const VkFence fence : std::span(fences, count)) {
    if (!device.wait([&] { return object_of<Fence>(fence)->signalled_at; }, timeout)) return VK_TIMEOUT;
  }
  return VK_SUCCESS;
}

}  // namespace

void add_queue_functions(EntryPoints& table) {
  ENTRY_POINT(table, QueueSubmit, submit<VkSubmitInfo>);
  ENTRY_POINT(table, QueueSubmit2, submit<VkSubmitInfo2>);
  ENTRY_POINT(table, QueueSubmit2KHR, submit<VkSubmitInfo2>);
  ENTRY_POINT(table, QueueBindSparse, submit<VkBindSparseInfo>);
  ENTRY_POINT(table, WaitForFences, wait_for_fences);
  ENTRY_POINT(table, GetFenceStatus, [](auto device, auto fence) {
    return wait_for_fences(device, 1, &fence, VK_TRUE, 0) == VK_SUCCESS ? VK_SUCCESS : VK_NOT_READY;
  });
  ENTRY_POINT(table, ResetFences, [](auto handle, auto count, auto fences) {
    const InDriver device(handle);
    for (const VkFence fence : std::span(fences, count)) {
      if (object_of<Fence>(fence)->busy_until > now()) misuse("a fence reset while in use");
      object_of<Fence>(fence)->signalled_at = never;
    }
    return VK_SUCCESS;
  });
  ENTRY_POINT(table, SignalSemaphore, [](auto handle, auto info) {
    const InDriver device(handle);
    return object_of<Semaphore>(info->semaphore)->reach(info->value, now()), VK_SUCCESS;
  });
  ENTRY_POINT(table, WaitSemaphores, [](auto handle, auto info, auto timeout) {
    const auto when = [&] { return object_of<Semaphore>(info->pSemaphores[0])->time_of(info->pValues[0]); };
    return InDriver(handle).wait(when, timeout) ? VK_SUCCESS : VK_TIMEOUT;
  });
  ENTRY_POINT(table, QueueWaitIdle, [](auto handle) {
    const OnQueue on(handle);
    return InDriver(*on.queue.device).wait([&] { return idle_at(on.queue); }, UINT64_MAX), VK_SUCCESS;
  });
  ENTRY_POINT(table, DeviceWaitIdle, [](auto handle) {
    InDriver device(handle);
    for (const Queue& queue : device->queues) device.wait([&] { return idle_at(queue); }, UINT64_MAX);
    return VK_SUCCESS;
  });
}

}  // namespace ringside::test::fake
