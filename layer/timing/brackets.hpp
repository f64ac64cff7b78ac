#pragma once

#include "layer/timing/bracket_block.hpp"
#include "layer/timing/channel.hpp"

namespace ringside {

// One queue's brackets. The game's thread takes them in order, as slots counted from 0; the sampler reads
// them, and supplies them again in blocks. The stock grows with the game's rate of submission.
class Brackets {
 public:
  static constexpr std::uint32_t block_size = BracketBlock::size, most_blocks = 128;

  Brackets(TimedDevice& device, std::uint32_t family)
      : device_(device), family_(family), objects_(device.vk) {}

  // For the thread that is calling on the queue.
  std::uint64_t used() const noexcept { return used_.load(std::memory_order_acquire); }
  std::uint32_t available() const noexcept {
    return static_cast<std::uint32_t>(supplied_.load(std::memory_order_acquire) - used());
  }
  Bracket at(std::uint64_t slot) const noexcept { return supply_[slot % supply_.size()]; }
  // Ask before the slots below `end` are submitted, since they may be the shader clock's first.
  bool may_use(std::uint64_t end, Channel& channel) noexcept {
    return end <= first_shader_slot_.load(std::memory_order_relaxed) ||
           shader_clock_started_.load(std::memory_order_relaxed) ||
           channel.may_start_shader(shader_clock_started_, true);
  }
  void commit(std::uint64_t used) noexcept { used_.store(used, std::memory_order_release); }

  // For the sampler, which calls this in every round, after it has polled the checkpoints.
  void collect() {
    if (shader_clock_) shader_clock_->collect();
  }
  // Reads from `slot` to the end of its block or of the used slots, and returns how many.
  // Slots below `finished` are known to have completed.
  std::uint32_t read(std::uint64_t slot, std::uint64_t finished, std::array<Stamps, block_size>& out) const;
  // Reuses the slots below `done_with`, and makes more until `wanted` are available.
  void restock(std::uint64_t done_with, std::uint32_t wanted);
  // For all slots that are supplied from now on. The first call compiles a pipeline.
  void use_shader_clock();
  bool awaits_first_shader_time() const {
    return shader_clock_started_ && !shader_clock_->time(2 * first_shader_slot_);
  }
  void abandon() { objects_.abandon(); }

 private:
  VkCommandPool pool();
  std::unique_ptr<BracketBlock> make_block();
  void supply(std::unique_ptr<BracketBlock> block);

  std::atomic<std::uint64_t> used_{0}, supplied_{0}, first_shader_slot_{UINT64_MAX};
  std::atomic<bool> shader_clock_started_{false};
  TimedDevice& device_;
  std::uint32_t family_;
  vk::Objects objects_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  std::optional<ShaderClock> shader_clock_;
  std::uint64_t recycled_ = 0;
  std::array<std::unique_ptr<BracketBlock>, most_blocks> blocks_;
  std::array<Bracket, block_size * most_blocks> supply_;
};

}  // namespace ringside
