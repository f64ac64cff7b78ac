#pragma once

#include <cstdint>
#include <vector>

#include "sampler/base/clock.hpp"

namespace ringside::counters {

// When recent fences signalled, and when recent jobs were handed to their ring. A cache of fixed size: a
// fence that it has forgotten counts as signalled long ago, as does one from before tracing began.
class FenceHistory {
 public:
  struct Entry {
    std::uint64_t key = 0;
    Nanos signalled = unknown_time, scheduled = unknown_time;
    std::uint64_t stream = 0, scheduler = 0;  // of the job whose fence it is
  };

  Entry& note(std::uint64_t key) {
    Entry& entry = entries_[slot(key)];
    if (entry.key != key) entry = {key};
    return entry;
  }
  Entry find(std::uint64_t key) const {
    const Entry& entry = entries_[slot(key)];
    return entry.key == key ? entry : Entry{};
  }

 private:
  static constexpr unsigned bits = 16;
  // Consecutive fences of a context lie side by side, so they never displace each other.
  static std::size_t slot(std::uint64_t key) {
    const bool is_address = key >> 63 != 0;
    const std::uint64_t scattered = (is_address ? key : key >> 32) * 0x9e3779b97f4a7c15 >> (64 - bits);
    return (is_address ? scattered : scattered + key) & ((1U << bits) - 1);
  }

  std::vector<Entry> entries_ = std::vector<Entry>(1U << bits);
};

}  // namespace ringside::counters
