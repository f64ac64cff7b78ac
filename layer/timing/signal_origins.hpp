#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <atomic>

#include "layer/loader/handle_table.hpp"

namespace ringside {

// Remembers which queue's commands last signalled each semaphore. It may forget, but is never wrong: every
// signal that passes the layer overwrites the semaphore's one slot.
class SignalOrigins {
 public:
  // A null `queue` stands for any other signal.
  void note(VkSemaphore semaphore, VkQueue queue) noexcept {
    slots_[slot_of(semaphore)].store(tag(semaphore, queue), std::memory_order_relaxed);
  }

  // Once a semaphore is shared with another API or process, signals can come unseen.
  void distrust() noexcept { trusted_.store(false, std::memory_order_relaxed); }

  bool came_from(VkSemaphore semaphore, VkQueue queue) const noexcept {
    return trusted_.load(std::memory_order_relaxed) &&
           slots_[slot_of(semaphore)].load(std::memory_order_relaxed) == tag(semaphore, queue);
  }

 private:
  static constexpr std::uint64_t mixer = 0x9e3779b97f4a7c15;
  static std::size_t slot_of(VkSemaphore semaphore) {
    return static_cast<std::size_t>(bits_of(semaphore) * mixer >> 58);
  }
  static std::uint64_t tag(VkSemaphore semaphore, VkQueue queue) {
    return bits_of(semaphore) ^ bits_of(queue) * mixer;
  }

  std::atomic<bool> trusted_{true};
  std::array<std::atomic<std::uint64_t>, 64> slots_{};
};

}  // namespace ringside
