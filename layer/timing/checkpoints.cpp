#include "layer/timing/checkpoints.hpp"

#include <utility>

#include "sampler/base/log.hpp"

namespace ringside {

VkFence Checkpoints::spare_fence() noexcept {
  if (spare_ == VK_NULL_HANDLE) stock_.pop([this](VkFence fence) { spare_ = fence; });
  return spare_;
}

void Checkpoints::commit(std::uint64_t slots_used) noexcept {
  ++issued_;
  submitted_.push({std::exchange(spare_, VK_NULL_HANDLE), slots_used, 0});
}

void Checkpoints::collect(Nanos time) {
  const vk::Context& vk = device_.vk;
  submitted_.drain([&](const Issued& issued) {
    pending_.push_back({issued.fence, issued.slots_used, time});
  });
  // Fences signal in order, and nearly all have, so ask from the newest back.
  std::size_t finished = pending_.size();
  for (std::size_t step = 1; finished > 0; finished -= std::min(step++, finished)) {
    const VkResult status = device_.note(vk.GetFenceStatus(vk.device, pending_[finished - 1].fence));
    if (vk::check(status, "polling a fence") == VK_SUCCESS) break;
  }
  for (; finished > 0; --finished, pending_.pop_front()) {
    signalled_.push_back(pending_.front().fence);
    slots_finished_.store(pending_.front().slots_used, std::memory_order_release);
    reached_.fetch_add(1, std::memory_order_release);
  }
}

std::uint32_t Checkpoints::poll(Nanos time) {
  const std::lock_guard lock(mutex_);
  const vk::Context& vk = device_.vk;
  collect(time);
  const auto turnover = static_cast<std::uint32_t>(signalled_.size());
  if (turnover > 0) vk::check(vk.ResetFences(vk.device, turnover, signalled_.data()), "resetting fences");
  for (const VkFence fence : signalled_) stock_.push(fence);
  signalled_.clear();
  for (; stock_.size() < 8 + 3 * turnover && fence_count_ < most_fences; ++fence_count_)
    stock_.push(fences_.fence());
  return turnover;
}

void Checkpoints::wait(std::uint64_t checkpoint, Nanos timeout) noexcept try {
  if (reached(checkpoint)) return;
  const std::lock_guard lock(mutex_);
  collect(now());
  if (reached(checkpoint) || pending_.empty()) return;
  const auto index = std::min<std::uint64_t>(checkpoint - reached_.load(), pending_.size()) - 1;
  const vk::Context& vk = device_.vk;
  device_.note(vk.WaitForFences(vk.device, 1, &pending_[static_cast<std::size_t>(index)].fence, VK_TRUE,
                                static_cast<std::uint64_t>(timeout)));
  collect(now());
} catch (const std::exception& error) {
  log::debug(error.what());
}

Nanos Checkpoints::waiting_since() {
  const std::lock_guard lock(mutex_);
  return pending_.empty() ? unknown_time : pending_.front().seen;
}

}  // namespace ringside
