#include "tests/diagnosis/model_game.hpp"

#include <algorithm>
#include <random>

namespace ringside::test {
namespace {

constexpr Nanos batch_interval = 50 * millisecond, present_cost = 40 * microsecond;

enum Thread { game_thread = 100, recording_thread, worker_thread, fence_thread, compiler_thread };

class Simulation {
 public:
  explicit Simulation(const ModelGame& game)
      : game_(game), presenter_(game.threaded ? worker_thread : game_thread) {}

  std::vector<Batch> run() {
    for (std::size_t frame = 0; frame < game_.frames; ++frame) play(frame);
    if (game_.background_compile > 0)
      while (clock_[compiler_thread] < done_.back())
        work_in(Call::Kind::pipeline, compiler_thread, game_.background_compile);
    for (const auto& [reading, cpu] : loads_) {
      const Nanos begin = reading.first * batch_interval;
      if (cpu > batch_interval / 100)
        batch_at(begin + batch_interval)
            .thread_loads.push_back({reading.second, begin, begin + batch_interval, cpu});
    }
    return std::move(batches_);
  }

 private:
  Batch& batch_at(Nanos time) {
    const auto index = static_cast<std::size_t>((time + batch_interval - 1) / batch_interval);
    if (batches_.size() <= index) batches_.resize(index + 1);
    return batches_[index];
  }

  Nanos vary(Nanos time) {
    const double between_minus_one_and_one = static_cast<double>(random_() % 2001) / 1000 - 1;
    return time + static_cast<Nanos>(static_cast<double>(time) * game_.jitter * between_minus_one_and_one);
  }

  void work(Thread thread, Nanos time) {
    if (thread == presenter_) open_.thread_cpu += time;
    for (Nanos& clock = clock_[thread]; time > 0;) {
      const Nanos part = std::min(time, batch_interval - clock % batch_interval);
      loads_[{clock / batch_interval, thread}] += part;
      clock += part;
      time -= part;
    }
  }

  void record(Call::Kind kind, Thread thread, Nanos begin) {
    const Nanos end = clock_[thread];
    if (end - begin >= shortest_call) batch_at(end).calls.push_back({kind, thread, begin, end});
  }

  void work_in(Call::Kind kind, Thread thread, Nanos time) {
    work(thread, time);
    record(kind, thread, clock_[thread] - time);
  }

  void sleep_until(Thread thread, Nanos time) { clock_[thread] = std::max(clock_[thread], time); }

  Nanos wait_in(Call::Kind kind, Thread thread, Nanos until) {
    const Nanos begin = clock_[thread];
    if (kind == Call::Kind::gpu_wait && game_.spins_on_fences)
      work(thread, std::max<Nanos>(0, until - begin));
    sleep_until(thread, until);
    record(kind, thread, begin);
    return clock_[thread] - begin;
  }

  void play(std::size_t frame) {
    const auto stall = [&](Cause kind) {
      const auto found = game_.stalls.find(frame);
      return found != game_.stalls.end() && found->second.kind == kind ? found->second.length : 0;
    };
    const Nanos slot_free = frame >= game_.frames_in_flight ? done_[frame - game_.frames_in_flight] : 0;
    if (game_.threaded)
      sleep_until(game_thread, slot_free);
    else
      wait_in(Call::Kind::gpu_wait, game_thread, slot_free);
    work(game_thread, vary(game_.cpu) + stall(Cause::cpu));
    clock_[game_thread] += stall(Cause::blocked);

    const Thread recorder = game_.threaded ? recording_thread : game_thread;
    sleep_until(recorder, clock_[game_thread]);
    work_in(Call::Kind::pipeline, recorder, stall(Cause::pipeline));
    work_in(Call::Kind::allocation, recorder, stall(Cause::allocation));
    sleep_until(presenter_, clock_[recorder]);
    const Nanos image_free = frame + 1 >= game_.images ? shown_[frame + 1 - game_.images] : 0;
    open_.in_acquire = game_.acquire_blocks ? wait_in(Call::Kind::display_wait, presenter_, image_free) : 0;
    if (game_.limiter > 0) sleep_until(presenter_, open_.begin + game_.limiter);
    submit(frame, vary(game_.gpu) + stall(Cause::gpu), image_free);

    const Nanos ready =
        std::max(done_.back(), shown_.empty() ? 0 : shown_.back() + 1) + stall(Cause::display);
    shown_.push_back(game_.refresh > 0 ? (ready + game_.refresh - 1) / game_.refresh * game_.refresh : ready);
    open_.end = clock_[presenter_];
    if (frame > 0) batch_at(done_.back()).frames.push_back(open_);
    open_ = {.index = frame + 1,
             .begin = open_.end,
             .in_present = present_cost,
             .thread = presenter_,
             .thread_cpu = 0};
    work(presenter_, present_cost);
  }

  void submit(std::size_t frame, Nanos gpu_time, Nanos image_free) {
    const Nanos submitted = clock_[presenter_];
    const Nanos first_in_line = std::max(submitted, done_.empty() ? 0 : done_.back());
    const Nanos started = std::max(first_in_line, image_free);
    done_.push_back(started + gpu_time);
    if (game_.threaded) {
      sleep_until(fence_thread, submitted);
      wait_in(Call::Kind::gpu_wait, fence_thread, done_.back());
    }
    if (frame % game_.measure_one_in != 0) return;
    open_.gpu_busy = gpu_time;
    open_.first_submit = submitted;
    open_.gpu_begin = started;
    open_.gpu_end = done_.back();
    open_.external_wait = started - first_in_line;
  }

  const ModelGame& game_;
  Thread presenter_;
  std::mt19937 random_{1};
  std::map<Thread, Nanos> clock_;
  std::map<std::pair<Nanos, Thread>, Nanos> loads_;
  std::vector<Nanos> done_, shown_;
  Frame open_{.thread_cpu = 0};
  std::vector<Batch> batches_;
};

}  // namespace

std::vector<Batch> ModelGame::play() const { return Simulation(*this).run(); }

Findings diagnose(const std::vector<Batch>& batches, const Subject& subject) {
  Diagnosis diagnosis(subject);
  Findings findings;
  for (const Batch& batch : batches) {
    diagnosis.add(batch, findings.hitches);
    findings.verdicts.push_back(diagnosis.verdict().bound_by);
  }
  diagnosis.finish(findings.hitches);
  findings.overall = diagnosis.overall();
  return findings;
}

}  // namespace ringside::test
