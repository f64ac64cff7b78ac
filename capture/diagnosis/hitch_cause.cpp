#include "capture/diagnosis/hitch_cause.hpp"

#include <unordered_map>

#include "sampler/base/text.hpp"

namespace ringside::diagnosis {
namespace {

// A thread that feeds the presenting one can be this many frames ahead of it.
constexpr int frames_ahead = 4;
constexpr double never_rests = 0.85;
constexpr const char* unmeasured_wait = "waiting for the GPU or the display; GPU time was not measured";

struct Clue {
  Cause cause = Cause::unknown;
  Nanos explains = 0;  // of the frame's excess
  Nanos shown = 0;
  const char* wording = "";
};

Clue strongest(std::initializer_list<Clue> clues) {
  return *std::max_element(clues.begin(), clues.end(),
                           [](const Clue& a, const Clue& b) { return a.explains < b.explains; });
}

// A thread's CPU time and its wait for a core during a slow frame, beyond what its usual frames take.
struct ExtraLoad {
  Nanos running = 0, starved = 0;
  double usual_share = 0;
};

double median_with_zeros(std::vector<double>& values, std::size_t count) {
  values.resize(std::max({values.size(), count, std::size_t{1}}));
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

class Inquiry {
 public:
  Inquiry(const SlowFrame& slow, const Threads& threads, Cause bound_by)
      : slow_(slow),
        threads_(threads),
        bound_by_(bound_by),
        span_(slow.span()),
        reach_{span_.begin - frames_ahead * slow.usual, span_.end},
        excess_(slow.excess()),
        uses_(threads.use_in(span_)),
        own_(use_of(slow.frame.thread, uses_)) {}

  // Exact evidence comes before coarse evidence, and work before the waits that it causes elsewhere.
  Clue run() const {
    const Clue work =
        strongest({calls(Call::Kind::pipeline), calls(Call::Kind::allocation), gpu_work(), own_work()});
    if (suffices(work)) return work;
    if (const Clue clue = own_starvation(); clue.explains >= excess_ * 3 / 4) return clue;
    if (const Clue clue = unmeasured_gpu(); suffices(clue)) return clue;
    if (const Clue clue = strongest({display(), late_gpu()}); suffices(clue))
      return overran_refresh(work) ? work : clue;
    if (const Clue clue = strongest({interrupted_work(), other_work()}); suffices(clue)) return clue;
    if (const Clue clue = blocked(); suffices(clue)) {
      const Clue compile = awaited_compile();
      return suffices(compile) ? compile : clue;
    }
    return {};
  }

 private:
  bool suffices(const Clue& clue) const { return clue.explains >= excess_ / 2; }

  // Work a little too long for one refresh costs a whole second one, which is spent waiting for the display.
  bool overran_refresh(const Clue& work) const {
    return work.shown > slow_.usual && work.explains > slow_.usual / 8;
  }

  Nanos time_in_calls(std::int32_t thread, Call::Kind kind, Span span) const {
    Nanos time = 0;
    for (const Call& call : threads_.calls())
      if (call.thread == thread && call.kind == kind) time += span.overlap(call.begin, call.end);
    return time;
  }

  // A thread that held the frame up stopped just before the frame came, and did not carry on.
  bool ended_with_frame(std::int32_t thread, Call::Kind kind) const {
    return time_in_calls(thread, kind, {span_.end - slow_.usual - excess_ / 2, span_.end}) > 0 &&
           time_in_calls(thread, kind, {span_.end, span_.end + slow_.usual}) < slow_.usual / 2;
  }

  Clue calls(Call::Kind kind) const {
    const bool compiling = kind == Call::Kind::pipeline;
    Nanos longest = 0;
    for (const ThreadUse& use : uses_) {
      const Nanos time = compiling ? use.pipeline : use.allocation;
      if (time <= longest) continue;
      // Frames that came on time while the thread was at it show that it works in the background.
      const Span earlier{reach_.begin - slow_.usual, reach_.begin};
      if (use.thread == own_.thread ||
          (ended_with_frame(use.thread, kind) && time_in_calls(use.thread, kind, earlier) < slow_.usual / 2))
        longest = time;
    }
    return compiling ? Clue{Cause::pipeline, longest, longest, "compiling a pipeline"}
                     : Clue{Cause::allocation, longest, longest, "allocating or freeing memory"};
  }

  Clue awaited_compile() const {
    for (const ThreadUse& use : uses_)
      if (use.pipeline >= excess_ / 2 && ended_with_frame(use.thread, Call::Kind::pipeline))
        return {Cause::pipeline, use.pipeline, use.pipeline, "waiting for another thread's pipeline"};
    return {};
  }

  Clue gpu_work() const {
    return {Cause::gpu, slow_.extra_gpu, slow_.longest_gpu, "of GPU work in one frame"};
  }
  Clue late_gpu() const {
    return {Cause::gpu, slow_.gpu_late, slow_.gpu_late, "waiting for a turn on the GPU"};
  }

  Nanos own_display_wait() const {
    return std::max(own_.display_wait,
                    std::max<Nanos>(slow_.frame.in_present, 0) + std::max<Nanos>(slow_.frame.in_acquire, 0));
  }

  Clue own_work() const {
    if (slow_.frame.thread_cpu < 0) return {};
    const Nanos outside_calls =
        span_.length() - own_.pipeline - own_.allocation - own_.gpu_wait - own_display_wait();
    const Nanos work = std::min(slow_.frame.thread_cpu, outside_calls);
    return {Cause::cpu, work - std::min(slow_.usual_cpu, slow_.usual), work,
            "of CPU work on the presenting thread"};
  }

  Clue own_starvation() const {
    const ExtraLoad load = extra_load(own_.thread, span_, threads_.loads(), readings_outside(span_));
    const Nanos starved = std::min(load.starved, span_.length());
    return {Cause::cpu, starved, starved, "waiting for a CPU core"};
  }

  Clue interrupted_work() const {
    const Nanos time = std::max<Nanos>(own_work().explains, 0) + own_starvation().explains;
    return {Cause::cpu, time, time, "working or waiting for a CPU core"};
  }

  Clue display() const {
    Nanos extra = std::max(slow_.extra_in_display, slow_.extra_external);
    for (const ThreadUse& use : uses_) extra = std::max(extra, use.display_wait - slow_.usual);
    // A slow GPU blocks the swapchain too.
    if (!slow_.gpu_measured) return {Cause::unknown, extra, extra, unmeasured_wait};
    return {Cause::display, extra, extra, "longer than usual waiting for the display"};
  }

  Clue unmeasured_gpu() const {
    if (slow_.gpu_measured) return {};
    Nanos longest = 0;
    for (const Call& call : threads_.calls())
      if (call.kind == Call::Kind::gpu_wait && call.begin >= reach_.begin &&
          span_.overlap(call.begin, call.end) > excess_ / 4 && call.end <= span_.end + slow_.usual)
        longest = std::max(longest, call.end - call.begin);
    // Where GPU work waits for the acquire semaphore, so do the fences behind it.
    if (slow_.usual_external > slow_.usual / 8 && bound_by_ != Cause::gpu)
      return {Cause::unknown, longest - slow_.usual, longest, unmeasured_wait};
    return {Cause::gpu, longest - slow_.usual, longest, "waiting for the GPU"};
  }

  // An idle thread is left out of a reading, so its own loads do not tell how many there were.
  std::size_t readings_outside(Span span) const {
    std::size_t readings = 0;
    Nanos last_end = unknown_time;
    for (const ThreadLoad& load : threads_.loads())
      if (load.begin >= last_end && span.overlap(load.begin, load.end) == 0) ++readings, last_end = load.end;
    return readings;
  }

  // `loads` holds the thread's own, and may hold others'.
  ExtraLoad extra_load(std::int32_t thread, Span span, const std::vector<ThreadLoad>& loads,
                       std::size_t readings) const {
    std::vector<double> running, starved;
    running.reserve(readings);
    starved.reserve(readings);
    Span covered = span;
    ExtraLoad extra;
    for (const ThreadLoad& load : loads) {
      if (load.thread != thread) continue;
      if (span.overlap(load.begin, load.end) > 0) {
        extra.running += load.cpu;
        extra.starved += load.starved;
        covered = {std::min(covered.begin, load.begin), std::max(covered.end, load.end)};
      } else {
        running.push_back(ratio(load.cpu, load.end - load.begin));
        starved.push_back(ratio(load.starved, load.end - load.begin));
      }
    }
    const double usually_running = median_with_zeros(running, readings);
    const double usually_starved = median_with_zeros(starved, readings);
    const Nanos normal_part = std::max<Nanos>(0, covered.length() - excess_);
    return {extra.running - scaled(normal_part, usually_running),
            extra.starved - scaled(normal_part, usually_starved), usually_running + usually_starved};
  }

  Clue other_work() const {
    Clue woken, restless;
    // Just short of CPU-bound, the game thread itself hardly rests.
    const double restless_from = bound_by_ == Cause::blocked ? 0.98 : never_rests;
    // A thread that never rests is on the frame's path only in a CPU-bound game, and if no such thread
    // stopped.
    bool restless_counts = bound_by_ == Cause::cpu && ratio(slow_.usual_cpu, slow_.usual) < never_rests;
    const std::size_t readings = readings_outside(reach_);
    std::unordered_map<std::int32_t, std::vector<ThreadLoad>> loads;
    for (const ThreadLoad& load : threads_.loads()) loads[load.thread].push_back(load);
    for (const ThreadUse& use : threads_.use_in(reach_)) {
      if (use.thread == own_.thread || use_of(use.thread, uses_).in_calls() > excess_ / 2) continue;
      const ExtraLoad load = extra_load(use.thread, reach_, loads[use.thread], readings);
      // On a busy machine every helper waits for a core now and then, so alone that must explain it all.
      if (load.running < excess_ / 8 && load.starved < excess_ && load.usual_share < restless_from) continue;
      const Nanos time = std::min(load.running + load.starved, reach_.length());
      const Clue clue{
          Cause::cpu, time, time,
          load.running >= load.starved ? "of CPU work on a game thread" : "waiting for a CPU core"};
      Clue& best = load.usual_share >= restless_from ? restless : woken;
      best = strongest({best, clue});
      if (load.usual_share >= restless_from && !suffices(clue)) restless_counts = false;
    }
    return restless_counts ? strongest({woken, restless}) : woken;
  }

  Clue blocked() const {
    if (slow_.frame.thread_cpu < 0) return {};
    // Some drivers wait for the GPU inside a submission.
    const Nanos behind_gpu = std::min(own_.submit, slow_.longest_gpu);
    if (own_.submit - behind_gpu >= excess_ / 2)
      return {Cause::blocked, own_.submit, own_.submit, "inside a queue submission"};
    const Nanos idle =
        span_.length() - slow_.frame.thread_cpu - own_.gpu_wait - behind_gpu - own_display_wait();
    return {Cause::blocked, idle, idle, "asleep, on a lock or on a file"};
  }

  const SlowFrame& slow_;
  const Threads& threads_;
  Cause bound_by_;
  Span span_, reach_;
  Nanos excess_;
  std::vector<ThreadUse> uses_;
  ThreadUse own_;  // the presenting thread's
};

}  // namespace

Hitch explain(const SlowFrame& slow, const Threads& threads, Cause bound_by) {
  const Clue clue = Inquiry(slow, threads, bound_by).run();
  return {.frame = slow.frame.index,
          .begin = slow.frame.begin,
          .duration = slow.frame.duration(),
          .cause = clue.cause,
          .evidence = clue.shown == 0 ? "nothing that was measured explains it"
                                      : text("{:.0f} ms {}", to_milliseconds(clue.shown), clue.wording)};
}

}  // namespace ringside::diagnosis
