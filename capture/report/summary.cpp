#include "capture/report/summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

#include "capture/diagnosis.hpp"
#include "capture/report/series_index.hpp"
#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"

namespace ringside {
namespace {

struct Extent {
  Nanos begin = unknown_time, end = unknown_time;

  void cover(Nanos from, Nanos to) {
    begin = known(begin) ? std::min(begin, from) : from;
    end = std::max(end, to);
  }
};

// How a series moved over time, from which a GPU's mean power follows.
struct Course {
  Nanos previous_time = unknown_time;
  double previous = 0;
  double seconds = 0, rise = 0, integral = 0;

  void add(Nanos time, double value) {
    if (known(previous_time) && time > previous_time) {
      const double interval = to_seconds(time - previous_time);
      seconds += interval;
      integral += value * interval;
      rise += value >= previous ? value - previous : value;  // a counter that falls has begun again
    }
    previous_time = time;
    previous = value;
  }
};

void add_if_known(Statistics& statistics, Nanos time) {
  if (known(time)) statistics.add(to_milliseconds(time));
}

}  // namespace

SeriesGroup group_of(const Series& series) {
  if (series.name.starts_with(metrics::oa_prefix)) return SeriesGroup::oa;
  if (metrics::is_oa_range(series)) return SeriesGroup::oa_range;
  return series.name.starts_with("engine.") ? SeriesGroup::engine : SeriesGroup::sensor;
}

std::optional<double> Summary::duration_seconds() const {
  return begin < end ? std::optional(to_seconds(end - begin)) : std::nullopt;
}

std::optional<double> Summary::joules_per_frame() const {
  const auto seconds = duration_seconds();
  if (!energy_joules || !seconds || *seconds <= 0 || !frames.mean_fps) return std::nullopt;
  return *energy_joules / *seconds / *frames.mean_fps;
}

struct Summariser::State {
  Summary summary;
  std::optional<Diagnosis> diagnosis;
  Extent frames, records;
  std::map<std::uint32_t, QueueInfo> queues;
  std::map<std::uint32_t, QueueLoadSum> loads;
  SeriesIndex index;
  std::vector<Course> courses;  // beside summary.series

  void add(const Frame& frame) {
    if (summary.frame_times.size() == most_frames) {
      throw std::runtime_error(
          text("it has more than the limit of {} frames. Record a shorter run.", most_frames));
    }
    frames.cover(frame.begin, frame.end);
    summary.frame_times.push_back(frame.duration());
    add_if_known(summary.gpu_busy, frame.gpu_busy);
    add_if_known(summary.in_acquire, frame.in_acquire);
    add_if_known(summary.in_present, frame.in_present);
    add_if_known(summary.own_cpu, frame.own_cpu);
    add_if_known(summary.hud_gpu, frame.hud_gpu);
  }

  void add(const Reading& reading) {
    records.cover(reading.time, reading.time);
    const std::size_t place = index.of(reading.series);
    if (place == summary.series.size()) {
      summary.series.push_back({reading.series});
      courses.emplace_back();
    }
    if (reading.value && std::isfinite(*reading.value)) {
      summary.series[place].values.add(*reading.value);
      summary.series[place].reason.clear();
      courses[place].add(reading.time, *reading.value);
    } else if (!reading.reason.empty()) {
      summary.series[place].reason = reading.reason;
    }
  }

  // The series of `metric` for the whole of the game's GPU. Null if there is none, or it is unclear whose.
  const Course* course_of(const Metric& metric) const {
    const std::string& gpu = summary.file.subject.gpu_id;
    const Series* chosen = nullptr;
    const Course* course = nullptr;
    for (std::size_t i = 0; i < courses.size(); ++i) {
      const Series& series = *summary.series[i].series;
      if (!series.is(metric) || courses[i].seconds <= 0) continue;
      if (!gpu.empty() && !series.device.empty() && series.device != gpu) continue;
      if (chosen != nullptr && chosen->device != series.device) return nullptr;
      if (chosen != nullptr && (chosen->instance.empty() || !series.instance.empty())) continue;
      chosen = &series;
      course = &courses[i];
    }
    return course;
  }

  // Readings do not begin and end with the run, so their mean power is spread over it.
  void find_energy() {
    const Course* counter = course_of(metrics::gpu_energy);
    const Course* power = course_of(metrics::gpu_power);
    if (counter == nullptr && power == nullptr) return;
    summary.energy_is_counted = counter != nullptr;
    const double watts =
        counter != nullptr ? counter->rise / counter->seconds : power->integral / power->seconds;
    summary.energy_joules = watts * to_seconds(summary.end - summary.begin);
  }
};

Summariser::Summariser() : state_(std::make_unique<State>()) {}
Summariser::~Summariser() = default;

void Summariser::begin(const Subject& subject) { state_->diagnosis.emplace(subject); }

void Summariser::add(const Batch& batch) {
  State& state = *state_;
  if (!state.diagnosis) begin({});
  for (const QueueInfo& queue : batch.queues) state.queues[queue.id] = queue;
  for (const Frame& frame : batch.frames) state.add(frame);
  for (const Reading& reading : batch.readings) state.add(reading);
  for (const QueueWindow& window : batch.windows) {
    state.records.cover(window.begin, window.end);
    if (state.queues.contains(window.queue)) state.loads[window.queue].add(window);
  }
  for (const ClientList& list : batch.client_lists) state.records.cover(list.time, list.time);
  state.summary.marks.insert(state.summary.marks.end(), batch.marks.begin(), batch.marks.end());
  state.summary.dropped += batch.dropped;
  state.diagnosis->add(batch, state.summary.hitches);
}

Consumer Summariser::consumer() {
  return {.begin = [this](const Subject& subject) { begin(subject); },
          .add = [this](const Batch& batch) { add(batch); },
          .needs_submissions = false};
}

Summary Summariser::finish(FileInfo file) {
  State& state = *state_;
  Summary& summary = state.summary;
  summary.file = std::move(file);
  const Extent& extent = summary.frame_times.empty() ? state.records : state.frames;
  summary.begin = extent.begin;
  summary.end = extent.end;
  summary.frames = frame_statistics(summary.frame_times);
  if (state.diagnosis) {
    state.diagnosis->finish(summary.hitches);
    summary.verdict = state.diagnosis->overall();
    for (std::size_t cause = 0; cause < summary.time_under.size(); ++cause) {
      summary.time_under[cause] = state.diagnosis->time_under(static_cast<Cause>(cause));
    }
  }
  for (const auto& [id, queue] : state.queues) summary.queues.push_back(state.loads[id].load(queue));
  state.find_energy();
  return std::move(summary);
}

}  // namespace ringside
