#pragma once

#include <string>

#include "layer/timing/brackets.hpp"
#include "layer/timing/channel.hpp"
#include "layer/timing/checkpoints.hpp"

namespace ringside {

// One of the game's queues. Vulkan lets one thread at a time call on a queue, and that thread may use all
// this.
struct Queue {
  Queue(TimedDevice& owner, VkQueue queue, std::uint32_t family_index,
        const VkQueueFamilyProperties& family_facts)
      : device(owner),
        handle(queue),
        family(family_index),
        abilities(family_facts.queueFlags),
        timestamp_bits(family_facts.timestampValidBits),
        checkpoints(owner),
        brackets(owner, family_index) {}

  // Submits nothing but a fence of ours.
  void submit_checkpoint() noexcept {
    const VkFence fence = checkpoints.spare_fence();
    if (fence == VK_NULL_HANDLE) return;
    if (device.note(device.vk.QueueSubmit(handle, 0, nullptr, fence)) == VK_SUCCESS) commit_checkpoint();
  }

  void commit_checkpoint() noexcept {
    slots_fenced = brackets.used();
    checkpoints.commit(slots_fenced);
    work_unfenced = false;
  }

  // A software driver compiles each of our shaders when it first runs it. For the sampler.
  bool driver_is_compiling() const {
    return !checkpoints.reached(first_painting.load()) || brackets.awaits_first_shader_time();
  }

  TimedDevice& device;
  VkQueue handle;
  std::uint32_t family;
  VkQueueFlags abilities;
  std::uint32_t timestamp_bits;
  std::uint16_t id = 0;
  std::string unmeasurable;  // why it can have no timestamps, if so

  // An internally synchronised queue has callers at once. Whoever finds it taken passes through unmeasured.
  bool concurrent = false;
  std::atomic<bool> taken{false};

  std::atomic<bool> failed{false};  // set by the sampler: a call of ours went wrong
  bool work_unfenced = false;       // something of ours was submitted after the last checkpoint
  std::uint64_t slots_fenced = 0;
  std::uint32_t paintings = 0, submit_calls = 0;
  Nanos hook_time = 0;
  Nanos painted_at = 0;
  std::atomic<std::uint64_t> first_painting{
      0};  // the checkpoint of the newest canvas's, on a software driver
  Checkpoints checkpoints;
  Brackets brackets;

  // Room for the copy of a submit call. Pages that are never used cost nothing.
  static constexpr std::uint32_t most_batches = 256, most_buffers = 2048;
  template <typename Info, typename Buffer>
  struct Scratch {
    Info batches[most_batches];
    Buffer buffers[most_buffers];
  };
  union {
    Scratch<VkSubmitInfo, VkCommandBuffer> scratch;
    Scratch<VkSubmitInfo2, VkCommandBufferSubmitInfo> scratch2;
  };
};

// Holds a queue's state for the length of one call. False if it cannot be had.
class QueueClaim {
 public:
  explicit QueueClaim(Queue* queue) noexcept
      : queue_(queue != nullptr && queue->concurrent && queue->taken.exchange(true, std::memory_order_acquire)
                   ? nullptr
                   : queue) {}
  ~QueueClaim() {
    if (queue_ != nullptr && queue_->concurrent) queue_->taken.store(false, std::memory_order_release);
  }
  QueueClaim(const QueueClaim&) = delete;
  QueueClaim& operator=(const QueueClaim&) = delete;

  explicit operator bool() const { return queue_ != nullptr; }

 private:
  Queue* queue_;
};

}  // namespace ringside
