#include "capture/diagnosis.hpp"

#include "capture/diagnosis/hitch_cause.hpp"
#include "capture/diagnosis/verdicts.hpp"

namespace ringside {
namespace {

using namespace diagnosis;

// A thread's usual load is taken from this much time before a slow frame.
constexpr Nanos look_back = 600 * millisecond;
constexpr Nanos patience_with_sensors = 2 * second, time_between_clearings = 250 * millisecond;
constexpr std::size_t most_waiting = 256;

bool is_sound(const Frame& frame) {
  return frame.end > frame.begin &&
         std::max({frame.duration(), frame.in_present, frame.in_acquire, frame.thread_cpu, frame.gpu_busy,
                   frame.external_wait}) <= longest_record;
}

// Passes on a batch's records of one kind as the frames reach them, so that a batch may be of any size.
template <typename Record>
class Cursor {
 public:
  Cursor(const std::vector<Record>& records, Nanos Record::*time)
      : next_(records.begin()), end_(records.end()), time_(time) {}

  template <typename Target>
  void give_until(Nanos time, Target& target) {
    for (; next_ != end_ && (*next_).*time_ <= time; ++next_) target.add(*next_);
  }

 private:
  typename std::vector<Record>::const_iterator next_, end_;
  Nanos Record::*time_;
};

}  // namespace

struct Diagnosis::State {
  struct Finding {
    Hitch hitch;
    Nanos excess = 0;
    bool gpu_was_late = false;  // so sensors may know why
  };

  explicit State(const Subject& subject) : gpu(subject.gpu_id), verdicts(subject, threads, gpu) {}

  void add(const Frame& frame, std::vector<Hitch>& hitches) {
    verdicts.add(frame);
    slow_frames.add(frame, unexplained);
    conclude(frame.end, hitches);
    if ((uncleared += frame.duration()) < time_between_clearings) return;
    uncleared = 0;
    const Nanos oldest =
        unexplained.empty() ? slow_frames.needs_records_from() : unexplained.front().frame.begin;
    threads.forget_before(std::min(verdicts.needs_records_from(), oldest - look_back));
  }

  void conclude(Nanos time, std::vector<Hitch>& hitches) {
    for (; !unexplained.empty(); unexplained.pop_front()) {
      const SlowFrame& slow = unexplained.front();
      if (time - settling_time < slow.frame.end && unexplained.size() < most_waiting) break;
      Hitch hitch = explain(slow, threads, verdicts.now().bound_by);
      // Behind an acquire semaphore, a wait for a turn on the GPU looks like one for the display.
      const bool gpu_was_late = hitch.cause == Cause::gpu ||
                                (hitch.cause == Cause::display && slow.extra_external >= slow.excess() / 2);
      findings.push_back({std::move(hitch), slow.excess(), gpu_was_late});
    }
    for (; !findings.empty(); findings.pop_front()) {
      Finding& finding = findings.front();
      if (finding.gpu_was_late) {
        const Nanos end = finding.hitch.begin + finding.hitch.duration;
        if (!gpu.has_reported(end) && time - patience_with_sensors < end && findings.size() < most_waiting)
          break;
        gpu.explain(finding.hitch, finding.excess);
      }
      hitches.push_back(std::move(finding.hitch));
    }
  }

  Threads threads;
  WholeGpu gpu;
  Verdicts verdicts;
  SlowFrames slow_frames;
  std::deque<SlowFrame> unexplained;  // waiting for thread loads
  std::deque<Finding> findings;       // waiting for sensors
  Nanos uncleared = 0;
};

Diagnosis::Diagnosis(const Subject& subject) : state_(std::make_unique<State>(subject)) {}
Diagnosis::~Diagnosis() = default;

void Diagnosis::add(const Batch& batch, std::vector<Hitch>& hitches) {
  Cursor calls(batch.calls, &Call::begin);
  Cursor loads(batch.thread_loads, &ThreadLoad::begin);
  Cursor windows(batch.windows, &QueueWindow::begin);
  Cursor readings(batch.readings, &Reading::time);
  Cursor clients(batch.client_lists, &ClientList::time);
  const auto give_until = [&](Nanos time) {
    calls.give_until(time, state_->threads);
    loads.give_until(time, state_->threads);
    windows.give_until(time, state_->verdicts);
    readings.give_until(time, state_->gpu);
    clients.give_until(time, state_->gpu);
  };
  for (const Frame& frame : batch.frames) {
    if (!is_sound(frame)) continue;
    give_until(frame.end);
    state_->add(frame, hitches);
  }
  give_until(INT64_MAX);
}

void Diagnosis::finish(std::vector<Hitch>& hitches) {
  state_->verdicts.finish();
  state_->slow_frames.finish(state_->unexplained);
  state_->conclude(INT64_MAX, hitches);
}

Verdict Diagnosis::verdict() const { return state_->verdicts.now(); }
Verdict Diagnosis::overall() const { return state_->verdicts.overall(); }
Nanos Diagnosis::time_under(Cause verdict) const { return state_->verdicts.time_under(verdict); }

}  // namespace ringside
