#pragma once

#include <atomic>

#include "layer/timing/signal_origins.hpp"
#include "overlay/vulkan/objects.hpp"

namespace ringside {

// How timestamps get from the GPU to the sampler.
enum class ReadBack : std::uint8_t {
  host_query,     // reset and read by the sampler
  mapped_memory,  // reset and copied by the GPU; for lavapipe, whose query read idles the device
};

// The part of a game's device that its queues' timing needs.
struct TimedDevice {
  vk::Context vk;
  std::atomic<bool> lost{false}, closing{false};
  ReadBack read_back = ReadBack::mapped_memory;
  bool software = false;
  bool shader_clock = false;  // its graphics queues can use a ShaderClock
  bool calibrated = false;    // its clock can be read together with the CPU's
  double tick_nanos = 1;
  std::uint64_t salt = 0;  // keeps equal handles of two devices apart

  SignalOrigins signal_origins;

  std::uint64_t key_of(VkSemaphore semaphore) const { return bits_of(semaphore) ^ salt; }

  VkResult note(VkResult result) {
    if (result == VK_ERROR_DEVICE_LOST) lost.store(true, std::memory_order_relaxed);
    return result;
  }
};

}  // namespace ringside
