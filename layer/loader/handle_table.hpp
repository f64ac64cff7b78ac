#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>

namespace ringside {

// Handles are pointers or, in 32-bit programs, 64-bit integers.
template <typename Handle>
std::uint64_t bits_of(Handle handle) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<std::uintptr_t>(handle);
  } else {
    return handle;
  }
}

// The loader gives an instance and its GPUs one key, and a device and its queues another.
inline std::uint64_t dispatch_key(const void* dispatchable) {
  return bits_of(*static_cast<void* const*>(dispatchable));
}

// Finds our state for a handle without locking. Vulkan forbids using a handle while it is being destroyed, so
// a lookup never races with the removal of what it looks for. Nodes are reused, and freed only by clear().
template <typename State>
class HandleTable {
 public:
  State* find(std::uint64_t key) const noexcept {
    for (const Node* node = &first_; node != nullptr; node = node->next.load(std::memory_order_acquire)) {
      if (node->key.load(std::memory_order_acquire) == key)
        return node->state.load(std::memory_order_relaxed);
    }
    return nullptr;
  }

  // For a handle that Vulkan's rules say is there.
  State& at(std::uint64_t key) const noexcept {
    State* const state = find(key);
    if (state == nullptr) __builtin_trap();
    return *state;
  }

  void insert(std::uint64_t key, State* state) {
    for (Node* node = &first_;; node = node->next.load(std::memory_order_acquire)) {
      State* vacant = nullptr;
      if (node->state.compare_exchange_strong(vacant, state)) {
        node->key.store(key, std::memory_order_release);
        return;
      }
      if (node->next.load(std::memory_order_acquire) != nullptr) continue;
      Node* none = nullptr;
      auto* added = new Node;
      if (!node->next.compare_exchange_strong(none, added)) delete added;
    }
  }

  State* remove(std::uint64_t key) noexcept {
    for (Node* node = &first_; node != nullptr && key != 0;
         node = node->next.load(std::memory_order_acquire)) {
      if (node->key.load(std::memory_order_acquire) != key) continue;
      node->key.store(0, std::memory_order_relaxed);
      return node->state.exchange(nullptr);
    }
    return nullptr;
  }

  // Not a destructor, because the tables of instances and devices are globals.
  void clear() noexcept {
    for (Node* node = first_.next.exchange(nullptr); node != nullptr;) {
      Node* const next = node->next.load();
      delete node;
      node = next;
    }
  }

 private:
  struct Node {
    std::atomic<std::uint64_t> key{0};
    std::atomic<State*> state{nullptr};
    std::atomic<Node*> next{nullptr};
  };
  Node first_;
};

}  // namespace ringside
