#pragma once

#include "tools/counters/base/meter.hpp"
#include "tools/counters/pmu/pmu.hpp"

namespace ringside::counters {

// How a series is made of events, which are named by the order in which they were opened.
struct Gauge {
  enum class Form {
    per_second,
    per_read,  // each read adds the present value
    ratio,     // of `events` to `divisors`
    total,     // since the reader began
  };
  SeriesRef series;
  std::vector<std::size_t> events;  // added up
  double factor = 1;
  Form form = Form::per_second;
  std::vector<std::size_t> divisors;
};

class PmuMeter final : public Meter {
 public:
  void begin_group(const Pmu& pmu, int cpu) { groups_.emplace_back(pmu.type(), cpu); }
  // Adds to the latest group. Gives no event if there is no config or the kernel lacks it.
  std::vector<std::size_t> open(std::optional<std::uint64_t> config);
  void add(Gauge gauge);  // ignored without events

  bool gives(const Metric& metric) const;
  std::unique_ptr<Source> reader();

 private:
  class Reader;
  struct Counts {
    std::uint64_t reads = 0;
    std::vector<EventCount> events;
  };
  Counts read();

  std::vector<EventGroup> groups_;
  std::size_t event_count_ = 0;
  std::vector<Gauge> gauges_;
  std::uint64_t reads_ = 0;
};

}  // namespace ringside::counters
