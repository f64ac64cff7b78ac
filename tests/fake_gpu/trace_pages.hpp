#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

namespace ringside::test {

// One tracepoint hit of a script that repeats. It is plain data, which the fake kernel reads from a file.
struct ScriptedRecord {
  static constexpr std::int64_t cycle = 10'000'000;
  static constexpr int cpus = 2;

  std::int64_t time = 0;  // within the cycle
  int cpu = 0;
  std::uint32_t size = 0;
  std::uint8_t bytes[104] = {};
  std::uint8_t counters[2] = {};  // offsets of 32-bit numbers that grow by one each cycle; 0 for none

  ScriptedRecord in_cycle(std::int64_t index) const {
    ScriptedRecord record = *this;
    record.time += index * cycle;
    for (const std::uint8_t offset : counters) {
      if (offset == 0) continue;
      std::uint32_t value = 0;
      std::memcpy(&value, bytes + offset, sizeof value);
      value += static_cast<std::uint32_t>(index);
      std::memcpy(record.bytes + offset, &value, sizeof value);
    }
    return record;
  }
};
static_assert(std::is_trivially_copyable_v<ScriptedRecord>);

// A page of the kernel's ring buffer.
class TracePage {
 public:
  static constexpr std::size_t size = 4096;

  explicit TracePage(bool after_loss = false) : after_loss_(after_loss) {}

  bool empty() const { return events_.empty(); }

  // False if the page is full, or the record too late for the 27 bits of a time step.
  bool add(const ScriptedRecord& record) {
    if (empty()) begin_ = latest_ = record.time;
    if (events_.size() + 4 + record.size > size - 32 || record.time - latest_ >= 1 << 27) return false;
    const auto header = static_cast<std::uint32_t>((record.time - latest_) << 5 | record.size / 4);
    events_.append(reinterpret_cast<const char*>(&header), sizeof header);
    events_.append(reinterpret_cast<const char*>(record.bytes), record.size);
    latest_ = record.time;
    return true;
  }

  std::string bytes() const {
    const std::uint64_t header[] = {static_cast<std::uint64_t>(begin_),
                                    events_.size() | (after_loss_ ? 1U << 31 : 0)};
    std::string page = std::string(reinterpret_cast<const char*>(header), sizeof header) + events_;
    page.resize(size);
    return page;
  }

 private:
  bool after_loss_;
  std::int64_t begin_ = 0, latest_ = 0;
  std::string events_;
};

}  // namespace ringside::test
