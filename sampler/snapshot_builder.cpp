#include "sampler/snapshot_builder.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>
#include <unordered_map>

#include "sampler/common_metrics.hpp"
#include "sampler/snapshot_frames.hpp"

namespace ringside {
namespace {

// Keeps the last `capacity` records without allocating once it is full.
template <typename Record, std::size_t capacity>
class Latest {
 public:
  void add(const Record& record) {
    if (records_.size() < capacity) return records_.push_back(record);
    records_[oldest_] = record;
    oldest_ = (oldest_ + 1) % capacity;
  }

  std::vector<Record> oldest_first() const {
    std::vector<Record> result(records_.size());
    std::rotate_copy(records_.begin(), records_.begin() + oldest_, records_.end(), result.begin());
    return result;
  }

 private:
  std::vector<Record> records_;
  std::size_t oldest_ = 0;
};

class QueueHistory {
 public:
  void declare(const QueueInfo& info) { info_ = info; }

  void add(const QueueWindow& window) {
    if (window.submissions > 0 || window.queued > 0 || window.runnable > 0 || window.running > 0 ||
        window.busy > 0) {
      last_used_ = window.end;
    }
    windows_.push_back(window);
    while (windows_.size() > most_windows || windows_.front().end <= window.end - span) windows_.pop_front();
  }

  // Games make queues that they never use, and those get no row.
  bool in_use(Nanos time) const { return last_used_ > time - unused_after; }

  // Windows that have stopped coming give unknown figures: the last ones may say "idle" of a hung GPU.
  QueueLoad load(Nanos time) const {
    QueueLoadSum sum;
    if (!windows_.empty() && windows_.back().end > time - stale_after) {
      for (const QueueWindow& window : windows_) sum.add(window);
    }
    return sum.load(info_);
  }

 private:
  static constexpr Nanos span = second, stale_after = 2 * second, unused_after = 30 * second;
  static constexpr std::size_t most_windows = 1000;

  QueueInfo info_;
  std::deque<QueueWindow> windows_;
  Nanos last_used_ = unknown_time;
};

// The latest reading of each series, in order of first appearance so that rows keep their places.
class LatestReadings {
 public:
  void add(const Reading& reading) {
    if (!reading.series || metrics::is_oa_range(*reading.series)) return;
    const std::optional<std::size_t> place = place_of(reading);
    if (!place) return;
    Entry& entry = entries_[*place];
    if (entry.reading.series != reading.series) by_address_.erase(entry.reading.series.get());
    by_address_.try_emplace(reading.series.get(), *place);
    entry.interval = reading.time - entry.reading.time;
    entry.reading = reading;
  }

  std::vector<Reading> at(Nanos time) const {
    std::vector<Reading> readings;
    readings.reserve(entries_.size());
    for (const auto& [reading, interval] : entries_) {
      if (!reading.value && reading.reason.empty()) continue;
      const Nanos life = std::clamp(interval, shortest_life / 3, longest_life / 3) * 3;
      if (!reading.value || reading.time >= time - life) {
        readings.push_back(reading);
      } else {
        readings.push_back({reading.series, reading.time, std::nullopt, "no recent reading"});
      }
    }
    return readings;
  }

 private:
  static constexpr Nanos shortest_life = 3 * second, longest_life = 30 * second;
  static constexpr std::size_t most_series = 2048;
  struct Entry {
    Reading reading;
    Nanos interval = 0;
  };

  // When a source restarts or gives way to a better one, the new series takes the old one's place.
  std::optional<std::size_t> place_of(const Reading& reading) {
    const Series& series = *reading.series;
    if (const auto found = by_address_.find(&series); found != by_address_.end()) return found->second;
    const auto subject = std::tie(series.name, series.instance, series.device);
    if (const auto found = by_subject_.find(subject); found != by_subject_.end()) return found->second;
    if (entries_.size() == most_series) return std::nullopt;
    entries_.push_back({reading});
    return by_subject_[subject] = entries_.size() - 1;
  }

  std::vector<Entry> entries_;
  std::unordered_map<const Series*, std::size_t> by_address_;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t, std::less<>> by_subject_;
};

constexpr Nanos client_list_life = 5 * second;

}  // namespace

struct SnapshotBuilder::State {
  FrameHistory frames;
  std::map<std::uint32_t, QueueHistory> queues;
  LatestReadings readings;
  std::shared_ptr<const ClientList> clients;
  Latest<Frame, 64> recent_frames;
  Latest<Submission, 2048> recent_submissions;
  std::uint64_t dropped = 0;
};

SnapshotBuilder::SnapshotBuilder() : state_(std::make_unique<State>()) {}
SnapshotBuilder::~SnapshotBuilder() = default;

void SnapshotBuilder::add(const Batch& batch) {
  State& state = *state_;
  for (const QueueInfo& queue : batch.queues) state.queues[queue.id].declare(queue);
  for (const QueueWindow& window : batch.windows) {
    if (const auto queue = state.queues.find(window.queue); queue != state.queues.end())
      queue->second.add(window);
  }
  for (const Frame& frame : batch.frames) {
    state.frames.add(frame);
    state.recent_frames.add(frame);
  }
  for (const Submission& submission : batch.submissions) state.recent_submissions.add(submission);
  for (const Reading& reading : batch.readings) state.readings.add(reading);
  if (!batch.client_lists.empty())
    state.clients = std::make_shared<const ClientList>(batch.client_lists.back());
  state.dropped += batch.dropped;
}

Snapshot SnapshotBuilder::build(Nanos time, bool with_timeline) {
  const State& state = *state_;
  Snapshot snapshot{.time = time, .readings = state.readings.at(time), .dropped = state.dropped};
  state.frames.describe(time, snapshot.frames, snapshot.graph);
  for (const auto& [id, queue] : state.queues) {
    if (queue.in_use(time)) snapshot.queues.push_back(queue.load(time));
  }
  if (state.clients && state.clients->time >= time - client_list_life) snapshot.clients = state.clients;
  if (with_timeline)
    snapshot.work = {state.recent_frames.oldest_first(), state.recent_submissions.oldest_first()};
  return snapshot;
}

}  // namespace ringside
