#pragma once

#include <optional>
#include <vector>

#include "overlay/vulkan/objects.hpp"
#include "sampler/base/clock.hpp"

namespace ringside {

// Timestamps for lavapipe, where each query wakes every rasteriser thread and so costs ten times as much. One
// command buffer waits for all earlier work, and has a vertex shader append the time to a ring.
class ShaderClock {
 public:
  // The ring holds `capacity` times, a power of two. They are numbered from `first`.
  ShaderClock(const vk::Context& vk, vk::Objects& objects, VkCommandPool pool, std::uint32_t capacity,
              std::uint64_t first);

  VkCommandBuffer take_time() const { return take_time_; }

  // Picks up the times that have been taken. Call it at least once a second: the shader's clock is the low 32
  // bits of the CPU's, so it wraps every 4.3 s.
  void collect();
  std::optional<std::uint64_t> time(std::uint64_t number) const;

 private:
  struct Entry;

  const Entry* entries_;
  VkCommandBuffer take_time_;
  std::vector<Nanos> times_;
  std::uint64_t collected_;
  Nanos not_before_ = now();  // for the next time
};

}  // namespace ringside
