#pragma once

#include <algorithm>
#include <map>
#include <unordered_map>

#include "sampler/records.hpp"

namespace ringside {

// The queues and the latest reading of each series, which a file needs though they came before its start.
class Declarations {
 public:
  void add(const Batch& batch) {
    for (const QueueInfo& queue : batch.queues) queues_[queue.id] = queue;
    for (const Reading& reading : batch.readings) {
      if (!reading.series) continue;
      if (const auto found = places_.find(reading.series.get()); found != places_.end()) {
        readings_[found->second] = {reading, batch.time};
      } else if (readings_.size() < most_series) {
        places_.emplace(reading.series.get(), readings_.size());
        readings_.push_back({reading, batch.time});
      }
    }
  }

  Batch queues(Nanos time) const {
    Batch batch{.time = time};
    for (const auto& [id, queue] : queues_) batch.queues.push_back(queue);
    return batch;
  }

  // For a file that begins at `time`, and has every batch from `first_batch` on anyway.
  Batch opening(Nanos time, Nanos first_batch = INT64_MAX) const {
    Batch batch = queues(time);
    for (const Latest& latest : readings_) {
      if (latest.batch_time >= first_batch) continue;
      Reading& reading = batch.readings.emplace_back(latest.reading);
      // Sensors rest while the HUD is hidden, and an old value must not pass for one of this run.
      if (reading.time >= time - fresh_for) continue;
      reading = {reading.series, time, std::nullopt,
                 reading.value ? "not read during the capture" : reading.reason};
    }
    std::stable_sort(batch.readings.begin(), batch.readings.end(),
                     [](const Reading& left, const Reading& right) { return left.time < right.time; });
    return batch;
  }

 private:
  static constexpr std::size_t most_series = 1024;
  static constexpr Nanos fresh_for = 2 * second;

  struct Latest {
    Reading reading;
    Nanos batch_time = 0;
  };

  std::map<std::uint32_t, QueueInfo> queues_;
  std::vector<Latest> readings_;
  std::unordered_map<const Series*, std::size_t> places_;
};

}  // namespace ringside
