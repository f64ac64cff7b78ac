#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <type_traits>

namespace ringside {

// A bounded queue from any number of producers to one consumer. Producers never lock, allocate or wait.
// All of them share one order, which is what tells which signal a semaphore wait belongs to.
template <typename Item>
class Ring {
  static_assert(std::is_trivially_destructible_v<Item>);

 public:
  explicit Ring(std::uint32_t capacity)
      : mask_(std::bit_ceil(capacity) - 1), cells_(std::make_unique<Cell[]>(mask_ + 1)) {}

  // Appends `count` items together, or none when they do not fit. `fill` gets a function to call with each.
  template <typename Fill>
  bool push(std::uint32_t count, Fill fill) noexcept {
    if (count == 0) return true;
    std::uint32_t first = head_.load(std::memory_order_relaxed);
    do {
      // Signed, because the consumer may have passed a stale `first`.
      const auto used = static_cast<std::int32_t>(first - tail_.load(std::memory_order_acquire));
      if (std::int64_t{used} + count > capacity()) return false;
    } while (!head_.compare_exchange_weak(first, first + count, std::memory_order_relaxed));
    std::uint32_t next = first;
    // Built in place: a copy of what was just written field by field stalls the CPU.
    fill([&](const auto& item) { std::construct_at(&cells_[next++ & mask_].item, item); });
    cells_[first & mask_].group.store(count, std::memory_order_release);
    // The consumer touched those cells last, so the next push would wait for another core's cache.
    for (const std::uint32_t ahead : {1, 2, 3}) __builtin_prefetch(&cells_[(next + ahead) & mask_], 1);
    return true;
  }

  bool push(const Item& item) noexcept {
    return push(1, [&](auto append) { append(item); });
  }

  // Gives `visit` everything pushed before this call. Returns false if it had to stop at a producer that is
  // still writing.
  template <typename Visit>
  bool drain(Visit visit) {
    const std::uint32_t head = head_.load(std::memory_order_relaxed);
    while (tail_.load(std::memory_order_relaxed) != head) {
      if (!pop(visit)) return false;
    }
    return true;
  }

  // Gives `visit` the items of the oldest push, if there is one.
  template <typename Visit>
  bool pop(Visit&& visit) {
    const std::uint32_t first = tail_.load(std::memory_order_relaxed);
    std::atomic<std::uint32_t>& group = cells_[first & mask_].group;
    const std::uint32_t count = group.load(std::memory_order_acquire);
    if (count == 0) return false;
    for (std::uint32_t i = 0; i < count; ++i) visit(cells_[(first + i) & mask_].item);
    group.store(0, std::memory_order_relaxed);
    tail_.store(first + count, std::memory_order_release);
    return true;
  }

  std::uint32_t capacity() const { return mask_ + 1; }
  // For a producer, to tell when the consumer should hurry.
  std::uint32_t size() const {
    const std::uint32_t tail = tail_.load(std::memory_order_acquire);
    return head_.load(std::memory_order_relaxed) - tail;
  }

 private:
  struct Cell {
    std::atomic<std::uint32_t> group{0};  // in a push's first cell, its length once it is written
    Item item{};
  };

  std::uint32_t mask_;
  std::unique_ptr<Cell[]> cells_;
  std::atomic<std::uint32_t> head_{0};
  alignas(64) std::atomic<std::uint32_t> tail_{0};
};

}  // namespace ringside
