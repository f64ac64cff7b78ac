#pragma once

#include "sampler/sensors/host.hpp"

namespace ringside::counters {

// A perf PMU, as sysfs describes it.
class Pmu {
 public:
  Pmu(const Host& host, std::string_view name);

  static std::vector<std::string> all(const Host& host);

  explicit operator bool() const { return type_.has_value(); }
  std::uint32_t type() const { return static_cast<std::uint32_t>(type_.value_or(0)); }
  std::vector<int> cpus() const;  // one for each package that it counts separately
  std::vector<std::string> events() const;

  std::optional<std::uint64_t> config(std::string_view event) const;  // empty if it is not listed
  std::optional<double> scale(std::string_view event) const;
  // `value`, moved to the bits that a field has in a config.
  std::optional<std::uint64_t> field(std::string_view name, std::uint64_t value) const;

 private:
  const Host& host_;
  std::string folder_;
  std::optional<std::uint64_t> type_;
};

struct EventCount {
  std::uint64_t value = 0, enabled = 0;  // `enabled` is in nanoseconds
};

// Events of one PMU that are read together, at one moment.
class EventGroup {
 public:
  EventGroup(std::uint32_t type, int cpu) : type_(type), cpu_(cpu) {}

  // False if the kernel lacks the event. Throws without the rights.
  bool add(std::uint64_t config);
  void read(std::vector<EventCount>& out) const;  // appends in the order added; throws

 private:
  std::uint32_t type_;
  int cpu_;
  std::vector<Descriptor> events_;
};

}  // namespace ringside::counters
