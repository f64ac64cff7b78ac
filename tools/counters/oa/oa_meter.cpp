#include "tools/counters/oa/oa_meter.hpp"

#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"
#include "tools/counters/oa/series.hpp"

namespace ringside::counters {
namespace {

// Spelled as Intel spells it.
constexpr Metric overrun{"oa.OverrunOccured", "Reports lost", "", "1 if OA reports were lost in the sample."};

template <typename Item>
void enqueue(std::deque<Item>& queue, std::span<const Item> items, std::size_t limit) {
  queue.insert(queue.end(), items.begin(), items.end());
  while (queue.size() > limit) queue.pop_front();
}

}  // namespace

OaReader::OaReader(std::shared_ptr<OaMeter> meter, OaSelection selection, std::string device)
    : meter_(std::move(meter)), selection_(std::move(selection)), device_(std::move(device)) {
  for (const OaChoice& choice : selection_.choices) {
    periodic_.push_back(periodic_series(selection_, choice, device_));
  }
  per_frame_ = range_series(metrics::oa_frame_prefix, std::string(selection_.set->name));
}

OaReader::SeriesList OaReader::range_series(std::string_view prefix, const std::string& instance) const {
  const std::string caveat = text("GPU-wide, between the nearest reports, which are {:.2f} ms apart.",
                                  to_milliseconds(meter_->period()));
  SeriesList list;
  for (const OaChoice& choice : selection_.choices) {
    const std::string label =
        text("{}{}", choice.metric->label, prefix == metrics::oa_frame_prefix ? " per frame" : "");
    list.push_back(make_series({text("{}{}", prefix, choice.name), label, choice.unit, caveat}, Scope::gpu,
                               "oa", device_, instance));
  }
  return list;
}

void OaReader::add_ranges(std::span<const feed::FrameRange> frames, std::span<const Mark> marks) {
  enqueue(frames_, frames, feed::most_frames);
  enqueue(marks_, marks, feed::most_marks);
}

void OaReader::sample(Nanos time, Batch& out) {
  meter_->update();
  const OaHistory& history = meter_->history();
  const OaTotals* latest = history.latest();
  if (latest == nullptr) return;
  sample_period(time, *latest, out);
  for (; !frames_.empty() && frames_.front().end <= latest->time; frames_.pop_front()) {
    const feed::FrameRange& frame = frames_.front();
    sample_range(per_frame_, frame.stamp, history.at(frame.begin), history.at(frame.end), out);
  }
  for (; !marks_.empty() && marks_.front().time <= latest->time; marks_.pop_front()) {
    sample_mark(marks_.front(), out);
  }
}

void OaReader::sample_period(Nanos time, const OaTotals& latest, Batch& out) {
  const std::optional<OaTotals> previous = std::exchange(previous_, latest);
  if (!previous) return;
  const OaCounts counts = latest.counts - previous->counts;
  const bool lost = latest.overruns != previous->overruns;
  for (std::size_t i = 0; i < periodic_.size(); ++i) {
    Reading& reading = out.readings.emplace_back(Reading{periodic_[i], time});
    if (counts.empty()) {
      reading.reason = lost ? "OA reports were lost" : "the OA unit has not reported";
    } else {
      reading.value = periodic_value(selection_, selection_.choices[i], counts);
    }
  }
  if (lost && !overrun_) overrun_ = make_series(overrun, Scope::gpu, "oa", device_, periodic_[0]->instance);
  if (overrun_) out.readings.push_back({overrun_, time, lost ? 1.0 : 0.0});
}

void OaReader::sample_range(const SeriesList& series, Nanos time, const OaTotals* begin, const OaTotals* end,
                            Batch& out) {
  const char* reason = begin == nullptr || end == nullptr ? "the OA unit was not being read then"
                       : begin->gaps != end->gaps         ? "OA reports were lost"
                       : end->time <= begin->time         ? "shorter than the time between OA reports"
                                                          : nullptr;
  const OaCounts counts = reason == nullptr ? end->counts - begin->counts : OaCounts{};
  for (std::size_t i = 0; i < series.size(); ++i) {
    Reading& reading = out.readings.emplace_back(Reading{series[i], time});
    if (reason != nullptr) {
      reading.reason = reason;
    } else {
      reading.value = selection_.value(selection_.choices[i], counts);
    }
  }
}

// The totals at a mark are kept, because the next may come after the history has moved on.
void OaReader::sample_mark(const Mark& mark, Batch& out) {
  const OaTotals* totals = meter_->history().at(mark.time);
  if (last_mark_) {
    sample_range(range_series(metrics::oa_range_prefix, text("{} to {}", *last_mark_, mark.name)), mark.time,
                 at_mark_ ? &*at_mark_ : nullptr, totals, out);
  }
  last_mark_ = mark.name;
  at_mark_ = totals != nullptr ? std::optional(*totals) : std::nullopt;
}

}  // namespace ringside::counters
