#include "layer/timing/brackets.hpp"

#include <algorithm>

namespace ringside {

VkCommandPool Brackets::pool() {
  if (pool_ == VK_NULL_HANDLE) pool_ = objects_.command_pool(family_);
  return pool_;
}

void Brackets::use_shader_clock() {
  if (shader_clock_) return;
  const std::uint64_t first = supplied_.load(std::memory_order_relaxed);
  shader_clock_.emplace(device_.vk, objects_, pool(), 2 * block_size * most_blocks, 2 * first);
  first_shader_slot_ = first;
}

std::unique_ptr<BracketBlock> Brackets::make_block() {
  return shader_clock_ ? make_shader_block(*shader_clock_) : make_query_block(device_, objects_, pool());
}

void Brackets::supply(std::unique_ptr<BracketBlock> block) {
  const std::uint64_t first = supplied_.load(std::memory_order_relaxed);
  block->clear(first);
  std::copy(block->brackets.begin(), block->brackets.end(), &supply_[first % supply_.size()]);
  blocks_[first / block_size % most_blocks] = std::move(block);
  supplied_.store(first + block_size, std::memory_order_release);
}

void Brackets::restock(std::uint64_t done_with, std::uint32_t wanted) {
  for (; recycled_ + block_size <= done_with; recycled_ += block_size) {
    auto& block = blocks_[recycled_ / block_size % most_blocks];
    supply(shader_clock_ && recycled_ < first_shader_slot_ ? make_block() : std::move(block));
  }
  while (available() < wanted && supplied_.load(std::memory_order_relaxed) - recycled_ < supply_.size()) {
    supply(make_block());
  }
}

std::uint32_t Brackets::read(std::uint64_t slot, std::uint64_t finished,
                             std::array<Stamps, block_size>& out) const {
  const auto first = static_cast<std::uint32_t>(slot % block_size);
  const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(block_size - first, used() - slot));
  blocks_[slot / block_size % most_blocks]->read(first, finished - std::min(slot, finished),
                                                 std::span(out).first(count));
  return count;
}

}  // namespace ringside
