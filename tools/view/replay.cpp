#include "tools/view/replay.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "capture/diagnosis.hpp"
#include "sampler/base/text.hpp"
#include "sampler/snapshot_builder.hpp"
#include "tools/reading/read_file.hpp"

namespace ringside::tools {
namespace {

constexpr Nanos segment_time = 2 * second;
constexpr std::size_t most_segment_records = 20'000, most_loaded_segments = 24;
constexpr std::size_t most_hitches = 200'000, most_marks = 10'000, longest_mark = 200;
// A snapshot covers the graph's span, and the records of a moment arrive a little after it.
constexpr Nanos look_back = FrameGraph::columns * FrameGraph::column_time + second, look_ahead = second;

template <typename Record>
void append(std::vector<Record>& to, const std::vector<Record>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

template <typename Record>
std::vector<Record> until(const std::vector<Record>& records, Nanos Record::*moment, Nanos time) {
  std::vector<Record> earlier;
  std::copy_if(records.begin(), records.end(), std::back_inserter(earlier),
               [&](const Record& record) { return record.*moment <= time; });
  return earlier;
}

}  // namespace

// Cuts the stream of batches into segments, and diagnoses it on the way.
class Replay::Loader {
 public:
  explicit Loader(Replay& replay) : replay_(replay) {}

  void begin(const Subject& subject) { diagnosis_.emplace(subject); }

  void add(const Batch& batch) {
    if (!diagnosis_) return;
    diagnosis_->add(batch, replay_.hitches_);
    if (replay_.hitches_.size() > most_hitches) {
      throw std::runtime_error(
          text("it has over {} hitches, too many to view. Try ringside report.", most_hitches));
    }
    for (const Frame& frame : batch.frames) {
      if (!known(first_frame_)) first_frame_ = frame.begin;
      replay_.overview_.add(frame);
      cover(frame.begin, frame.end);
    }
    for (const QueueWindow& window : batch.windows) cover(window.begin, window.end);
    for (const Reading& reading : batch.readings) cover(reading.time, reading.time);
    for (const ClientList& list : batch.client_lists) {
      cover(list.time, list.time);
      records_ += 10 * list.clients.size();
    }
    if (known(time_)) time_ = std::max(time_, batch.time);
    for (const QueueInfo& queue : batch.queues) queues_[queue.id] = queue;
    for (const Mark& mark : batch.marks) {
      if (replay_.marks_.size() < most_marks)
        replay_.marks_.push_back({mark.time, mark.name.substr(0, longest_mark)});
    }

    append(segment_.frames, batch.frames);
    append(segment_.submissions, batch.submissions);
    append(segment_.windows, batch.windows);
    append(segment_.readings, batch.readings);
    append(segment_.client_lists, batch.client_lists);
    dropped_ += batch.dropped;
    segment_.moments.push_back({time_, diagnosis_->verdict(), dropped_});
    records_ += 1 + batch.frames.size() + batch.submissions.size() + batch.windows.size() +
                batch.readings.size() + batch.client_lists.size();

    const Nanos segment_begin = replay_.segment_ends_.empty() ? replay_.begin_ : replay_.end();
    if (records_ >= most_segment_records || (known(segment_begin) && time_ - segment_time >= segment_begin))
      cut();
  }

  void finish() {
    if (diagnosis_) diagnosis_->finish(replay_.hitches_);
    cut();
    // As in a report, so that its times can be looked up.
    if (known(first_frame_)) replay_.begin_ = first_frame_;
  }

 private:
  void cover(Nanos begin, Nanos end) {
    if (!known(begin)) return;
    replay_.begin_ = known(replay_.begin_) ? std::min(replay_.begin_, begin) : begin;
    time_ = std::max(time_, end);
  }

  void cut() {
    for (const auto& [id, queue] : queues_) segment_.past.queues.push_back(queue);
    replay_.spool_.append(segment_);
    replay_.segment_ends_.push_back(time_);

    Segment::Past past = std::move(segment_.past);
    past.queues.clear();
    if (!segment_.frames.empty()) past.frames = {segment_.frames.back()};
    latest_.add({.readings = std::move(segment_.readings)});
    past.readings = latest_.build(time_, false).readings;
    segment_ = {.past = std::move(past),
                .moments = {{time_, diagnosis_ ? diagnosis_->verdict() : Verdict{}, dropped_}}};
    records_ = 0;
  }

  Replay& replay_;
  std::optional<Diagnosis> diagnosis_;
  Segment segment_;
  std::size_t records_ = 0;
  Nanos time_ = unknown_time, first_frame_ = unknown_time;
  std::uint64_t dropped_ = 0;
  std::map<std::uint32_t, QueueInfo> queues_;
  SnapshotBuilder latest_;  // of readings only
};

Replay::Replay(const std::string& path) {
  Loader loader(*this);
  const FileInfo info = read_file(path, {.begin = [&](const Subject& subject) { loader.begin(subject); },
                                         .add = [&](const Batch& batch) { loader.add(batch); }});
  if (!known(begin_)) {
    throw std::runtime_error(
        text("{} holds no frames or readings to show. Record for longer.", printable(path)));
  }
  loader.finish();
  subject_ = info.subject;
  cut_off_ = info.cut_off;
  std::stable_sort(hitches_.begin(), hitches_.end(),
                   [](const Hitch& left, const Hitch& right) { return end_of(left) < end_of(right); });
}

std::size_t Replay::segment_at(Nanos time) const {
  return std::upper_bound(segment_ends_.begin(), segment_ends_.end() - 1, time) - segment_ends_.begin();
}

Nanos Replay::present_after(Nanos time) const {
  for (std::size_t index = segment_at(time); index < segment_ends_.size(); ++index) {
    const Segment segment = spool_.load(index);
    for (const Frame& frame : segment.frames) {
      if (frame.end > time) return frame.end;
    }
  }
  return end();
}

Nanos Replay::present_before(Nanos time) const {
  for (std::size_t count = segment_at(time + look_ahead) + 1; count > 0; --count) {
    const std::vector<Frame> earlier = until(spool_.load(count - 1).frames, &Frame::end, time - 1);
    if (!earlier.empty()) return earlier.back().end;
  }
  return begin_;
}

Snapshot Replay::at(Nanos time) {
  const std::size_t here = segment_at(time), reach = most_loaded_segments / 3;
  const std::size_t first = std::max(segment_at(time - look_back), here - std::min(here, 2 * reach));
  const std::size_t last = std::min(segment_at(time + look_ahead), here + reach);
  std::erase_if(loaded_, [&](const auto& entry) { return entry.first < first || entry.first > last; });

  SnapshotBuilder builder;
  Segment::Moment moment;
  for (std::size_t index = first; index <= last; ++index) {
    if (!loaded_.contains(index)) loaded_[index] = spool_.load(index);
    const Segment& segment = loaded_[index];
    if (index == first) builder.add({.frames = segment.past.frames, .readings = segment.past.readings});
    if (index <= here) builder.add({.queues = segment.past.queues});
    builder.add({.frames = until(segment.frames, &Frame::end, time),
                 .submissions = until(segment.submissions, &Submission::submitted, time),
                 .windows = until(segment.windows, &QueueWindow::end, time),
                 .readings = until(segment.readings, &Reading::time, time),
                 .client_lists = until(segment.client_lists, &ClientList::time, time)});
    for (const Segment::Moment& next : segment.moments) moment = next.time <= time ? next : moment;
  }

  Snapshot snapshot = builder.build(time, true);
  snapshot.subject = subject_;
  snapshot.verdict = moment.verdict;
  snapshot.dropped = moment.dropped;
  const auto ended = static_cast<std::ptrdiff_t>(hitches_until(hitches_, time));
  snapshot.hitches.assign(hitches_.begin() + std::max<std::ptrdiff_t>(ended - 32, 0),
                          hitches_.begin() + ended);
  return snapshot;
}

std::size_t hitches_until(const std::vector<Hitch>& hitches, Nanos time) {
  return std::partition_point(hitches.begin(), hitches.end(),
                              [&](const Hitch& hitch) { return end_of(hitch) <= time; }) -
         hitches.begin();
}

}  // namespace ringside::tools
