#pragma once

#include <map>
#include <span>

#include "sampler/records.hpp"
#include "tools/counters/trace/events.hpp"
#include "tools/counters/trace/rings.hpp"

namespace ringside::counters {

// A ring's windows, added up.
struct RingTime {
  Nanos covered = 0, queued = 0, runnable = 0, running = 0, busy = 0;

  void add(const QueueWindow& window);
  RingTime operator-(const RingTime& earlier) const;
};

// Turns stretches of ring time into engine.* readings, for each ring and for each class of ring.
class DepthReadings {
 public:
  // Without a `device`, the series have the one that their events name.
  DepthReadings(Detail detail, std::string device) : detail_(detail), device_(std::move(device)) {}

  void append(Nanos time, std::span<const Ring> rings, std::span<const RingTime> spent, Batch& out);

 private:
  Detail detail_;
  std::string device_;
  std::map<std::string, SeriesRef> series_;
};

}  // namespace ringside::counters
