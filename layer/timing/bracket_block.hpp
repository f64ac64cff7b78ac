#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "layer/timing/shader_clock.hpp"
#include "layer/timing/timed_device.hpp"

namespace ringside {

// Pre-recorded command buffers that write a timestamp before and after a batch.
struct Bracket {
  VkCommandBuffer open, close;
};

// What a bracket has reported so far, in GPU ticks.
struct Stamps {
  bool started = false;  // may be known before its time is
  std::optional<std::uint64_t> start, finish;
};

// Brackets that are made, read and reused together, and the place where the GPU leaves their times.
class BracketBlock {
 public:
  static constexpr std::uint32_t size = 16;

  virtual ~BracketBlock() = default;

  // Readies it to serve the slots from `first_slot` on. None of its brackets may be pending.
  virtual void clear(std::uint64_t first_slot) = 0;
  // Fills `out` from bracket `first` on, without waiting. The first `complete` of those are known to be done.
  virtual void read(std::uint32_t first, std::uint64_t complete, std::span<Stamps> out) const = 0;

  std::array<Bracket, size> brackets{};
};

// Timestamp queries, read back in the device's way.
std::unique_ptr<BracketBlock> make_query_block(TimedDevice& device, vk::Objects& objects, VkCommandPool pool);
// Slot n has the clock's times 2n and 2n + 1.
std::unique_ptr<BracketBlock> make_shader_block(const ShaderClock& clock);

}  // namespace ringside
