#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace ringside::counters {

using Bytes = std::span<const std::uint8_t>;

// Reads a value of any alignment. The caller has checked the bounds.
template <typename Value>
Value load(const void* base, std::size_t offset) {
  Value value;
  std::memcpy(&value, static_cast<const char*>(base) + offset, sizeof value);  // NOLINT: also for pointers
  return value;
}

template <typename Value>
Bytes bytes_of(const Value& value) {
  return {reinterpret_cast<const std::uint8_t*>(&value), sizeof value};
}

inline void append(std::vector<std::uint8_t>& out, Bytes more) {
  out.insert(out.end(), more.begin(), more.end());
}

}  // namespace ringside::counters
