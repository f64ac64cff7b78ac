#pragma once

#include <deque>
#include <mutex>

#include "layer/timing/timed_device.hpp"
#include "sampler/base/clock.hpp"
#include "sampler/base/ring.hpp"

namespace ringside {

// Our own fences on one queue, numbered from 1. A signalled one proves that everything submitted before it
// has finished, which must be known before anything of ours is reused or freed. The game's fences cannot
// serve, because it resets and destroys them as it likes.
class Checkpoints {
 public:
  explicit Checkpoints(TimedDevice& device) : device_(device), fences_(device.vk) {}

  // For the thread that is calling on the queue.
  VkFence spare_fence() noexcept;                  // null when all are in use
  void commit(std::uint64_t slots_used) noexcept;  // after that fence was submitted
  std::uint64_t next() const noexcept {
    return issued_ + 1;
  }  // the one that will cover a submission made now

  // For any other thread.
  bool reached(std::uint64_t checkpoint) const {
    return checkpoint <= reached_.load(std::memory_order_acquire) ||
           device_.lost.load(std::memory_order_relaxed);
  }
  std::uint64_t slots_finished() const { return slots_finished_.load(std::memory_order_acquire); }
  std::uint32_t poll(Nanos time);  // also keeps fences in stock; returns how many were used
  void wait(std::uint64_t checkpoint, Nanos timeout) noexcept;
  Nanos waiting_since();  // when the oldest unsignalled one was first seen, or unknown
  void abandon() { fences_.abandon(); }

  static constexpr std::uint32_t most_fences = 256;

 private:
  struct Issued {
    VkFence fence;
    std::uint64_t slots_used;
    Nanos seen;
  };

  void collect(Nanos time);

  TimedDevice& device_;
  VkFence spare_ = VK_NULL_HANDLE;
  std::uint64_t issued_ = 0;
  Ring<VkFence> stock_{most_fences};
  Ring<Issued> submitted_{most_fences};

  std::atomic<std::uint64_t> reached_{0}, slots_finished_{0};
  std::mutex mutex_;
  std::deque<Issued> pending_;
  std::vector<VkFence> signalled_;
  vk::Objects fences_;
  std::uint32_t fence_count_ = 0;
};

}  // namespace ringside
