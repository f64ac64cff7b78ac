#include "sampler/frame_assembler.hpp"

namespace ringside {
namespace {

// A program that never presents is one endless frame, which must not keep every span.
constexpr std::size_t most_spans = 4096;

}  // namespace

void FrameAssembler::present(const Present& present) {
  Pending& ended = frames_.back();
  const bool timing_calls = known(present.thread_cpu);
  ended.frame.end = std::max(present.time, ended.frame.begin);
  ended.frame.thread = present.thread;
  if (!timing_calls) {
    ended.measured = false;
    ended.frame.in_present = ended.frame.in_acquire = ended.frame.own_cpu = unknown_time;
  } else if (known(previous_.thread_cpu) && previous_.thread == present.thread) {
    ended.frame.thread_cpu = present.thread_cpu - previous_.thread_cpu;
  }
  Frame next{.index = ended.frame.index + 1, .begin = ended.frame.end};
  if (timing_calls) next.in_present = next.in_acquire = next.own_cpu = next.gpu_busy = next.external_wait = 0;
  frames_.push_back({.frame = next, .measured = timing_calls});
  previous_ = present;
}

void FrameAssembler::add_time(Nanos Frame::*total, Nanos time) {
  if (known(current().*total)) current().*total += time;
}

void FrameAssembler::add_timed_work(Nanos submitted) {
  Pending& pending = frames_.back();
  ++pending.unsettled;
  if (!known(pending.frame.first_submit)) pending.frame.first_submit = submitted;
}

void FrameAssembler::add_untimed_work() { frames_.back().measured = false; }

void FrameAssembler::sum_running(Pending& pending) {
  merge_spans(pending.running);
  for (const Span span : pending.running) pending.frame.gpu_busy += span.end - span.begin;
  pending.running.clear();
}

void FrameAssembler::add(const Submission& submission) {
  Nanos& queue_free = queue_free_since_[submission.queue];
  const Nanos first_in_line = std::max(submission.submitted, queue_free);
  queue_free = std::max(queue_free, submission.finished);

  const std::uint64_t index = submission.frame - frames_.front().frame.index;
  if (index >= frames_.size()) return;
  Pending& pending = frames_[static_cast<std::size_t>(index)];
  Frame& frame = pending.frame;
  if (pending.unsettled > 0) --pending.unsettled;
  if (!known(submission.finished)) {
    pending.measured = false;
  } else if (submission.is_hud) {
    frame.hud_gpu = submission.finished - submission.started;
  } else if (pending.measured) {
    frame.gpu_begin =
        known(frame.gpu_begin) ? std::min(frame.gpu_begin, submission.started) : submission.started;
    frame.gpu_end = std::max(frame.gpu_end, submission.finished);
    if (submission.external_wait)
      frame.external_wait += std::max<Nanos>(submission.started - first_in_line, 0);
    if (pending.running.empty())
      pending.running.reserve(std::min<std::size_t>(pending.unsettled + 1, most_spans));
    pending.running.push_back({submission.started, submission.finished});
    if (pending.running.size() >= most_spans) sum_running(pending);
  }
}

void FrameAssembler::advance(Batch& batch, bool last) {
  for (const Submission& submission : batch.submissions) add(submission);
  batch.frames.reserve(batch.frames.size() + frames_.size() - 1);
  for (; frames_.size() > 1; frames_.pop_front()) {
    Pending& pending = frames_.front();
    Frame& frame = pending.frame;
    if (!last && batch.time < frame.end + (pending.unsettled > 0 ? patience_ : 0)) break;
    if (pending.measured && pending.unsettled == 0) {
      sum_running(pending);
    } else {
      frame.gpu_busy = frame.gpu_begin = frame.gpu_end = frame.first_submit = frame.external_wait =
          unknown_time;
    }
    if (frame.index > 0) batch.frames.push_back(frame);
  }
}

}  // namespace ringside
