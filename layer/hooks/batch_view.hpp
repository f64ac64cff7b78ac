#pragma once

#include <span>

#include "layer/loader/chain.hpp"
#include "layer/timing/queue.hpp"

// Reads the three forms of batch alike.
namespace ringside::batch {

// Gives each semaphore with its value, which only a timeline semaphore's is.
template <typename Info, typename Wait, typename Signal>
void each_semaphore(const Info& info, Wait wait, Signal signal) {
  const auto* given = find_in_chain<VkTimelineSemaphoreSubmitInfo>(
      info.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  const VkTimelineSemaphoreSubmitInfo values = given != nullptr ? *given : VkTimelineSemaphoreSubmitInfo{};
  for (std::uint32_t i = 0; i < info.waitSemaphoreCount; ++i) {
    const bool has_value = i < values.waitSemaphoreValueCount && values.pWaitSemaphoreValues != nullptr;
    wait(info.pWaitSemaphores[i], has_value ? values.pWaitSemaphoreValues[i] : 0);
  }
  for (std::uint32_t i = 0; i < info.signalSemaphoreCount; ++i) {
    const bool has_value = i < values.signalSemaphoreValueCount && values.pSignalSemaphoreValues != nullptr;
    signal(info.pSignalSemaphores[i], has_value ? values.pSignalSemaphoreValues[i] : 0);
  }
}

template <typename Wait, typename Signal>
void each_semaphore(const VkSubmitInfo2& info, Wait wait, Signal signal) {
  for (const auto& one : std::span(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount))
    wait(one.semaphore, one.value);
  for (const auto& one : std::span(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount))
    signal(one.semaphore, one.value);
}

template <typename Info>
std::uint32_t semaphore_count(const Info& info) {
  return info.waitSemaphoreCount + info.signalSemaphoreCount;
}
inline std::uint32_t semaphore_count(const VkSubmitInfo2& info) {
  return info.waitSemaphoreInfoCount + info.signalSemaphoreInfoCount;
}

inline std::span<const VkCommandBuffer> buffers(const VkSubmitInfo& info) {
  return {info.pCommandBuffers, info.commandBufferCount};
}
inline std::span<const VkCommandBufferSubmitInfo> buffers(const VkSubmitInfo2& info) {
  return {info.pCommandBufferInfos, info.commandBufferInfoCount};
}
inline std::span<const VkCommandBuffer> buffers(const VkBindSparseInfo& /*info*/) { return {}; }

inline void set_buffers(VkSubmitInfo& info, const VkCommandBuffer* first, std::uint32_t count) {
  info.pCommandBuffers = first;
  info.commandBufferCount = count;
}
inline void set_buffers(VkSubmitInfo2& info, const VkCommandBufferSubmitInfo* first, std::uint32_t count) {
  info.pCommandBufferInfos = first;
  info.commandBufferInfoCount = count;
}

inline void set_entry(VkCommandBuffer& entry, VkCommandBuffer buffer) { entry = buffer; }
inline void set_entry(VkCommandBufferSubmitInfo& entry, VkCommandBuffer buffer) {
  entry = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, buffer, 0};
}

inline auto& scratch_for(Queue& queue, const VkSubmitInfo* /*form*/) { return queue.scratch; }
inline auto& scratch_for(Queue& queue, const VkSubmitInfo2* /*form*/) { return queue.scratch2; }

// A protected batch takes no unprotected buffer, and a device group's has a mask for each of its own.
inline bool takes_brackets(const VkSubmitInfo& info) {
  const auto* protection =
      find_in_chain<VkProtectedSubmitInfo>(info.pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
  return (protection == nullptr || protection->protectedSubmit == VK_FALSE) &&
         find_in_chain(info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO) == nullptr;
}
inline bool takes_brackets(const VkSubmitInfo2& info) { return (info.flags & VK_SUBMIT_PROTECTED_BIT) == 0; }

}  // namespace ringside::batch
