#include "capture/diagnosis/verdicts.hpp"

#include <utility>

namespace ringside::diagnosis {
namespace {

constexpr Nanos slice_length = 250 * millisecond;
constexpr Nanos sample_lifetime = 2 * second, compiler_memory = 3 * second;
constexpr std::size_t most_windows = 256;
constexpr int votes_to_change = 4;

std::optional<double> share_of(const MeanTime& part, Nanos whole) {
  return known(part.get()) ? std::optional(std::min(1.0, ratio(part.get(), whole))) : std::nullopt;
}

}  // namespace

void Verdicts::add(const Frame& frame) {
  if (open_.frames++ == 0) open_.span.begin = frame.begin;
  open_.span.end = frame.end;
  open_.time += frame.duration();
  open_.longest_frame = std::max(open_.longest_frame, frame.duration());
  open_.thread = frame.thread;
  open_.cpu.add(frame.thread_cpu);
  if (frame.in_present >= 0) open_.in_display.add(frame.in_present + std::max<Nanos>(frame.in_acquire, 0));
  open_.gpu.add(frame.gpu_busy);
  open_.external.add(frame.external_wait);
  if (known(frame.first_submit) && known(frame.gpu_end))
    open_.latency.add(frame.gpu_end - frame.first_submit);

  if (open_.time >= settling_time) judge(closed_);
  if (open_.time >= slice_length) closed_ = std::exchange(open_, {});
}

void Verdicts::add(const QueueWindow& window) {
  if (window.busy < 0 || window.covered <= 0) return;
  if (windows_.size() == most_windows) windows_.erase(windows_.begin(), windows_.begin() + most_windows / 2);
  windows_.push_back(window);
}

void Verdicts::finish() {
  judge(closed_);
  // A scrap of a slice says little, so it goes with the one before.
  if (open_.time < slice_length / 2 && vote_count_ > 0)
    time_under_[static_cast<std::size_t>(latest_)] += std::exchange(open_, {}).time;
  judge(open_);
}

Verdict Verdicts::overall() const {
  const auto longest = std::max_element(time_under_.begin(), time_under_.end());
  return whole_.as_verdict(static_cast<Cause>(longest - time_under_.begin()));
}

void Verdicts::judge(Slice& slice) {
  if (slice.frames == 0) return;
  const Bottleneck bottleneck = find_bottleneck(shares_of(slice), latest_);
  latest_ = bottleneck.cause;
  time_under_[static_cast<std::size_t>(latest_)] += slice.time;
  vote(latest_);
  recent_.fade(0.5);
  recent_.add(slice, bottleneck);
  whole_.add(slice, bottleneck);
  std::erase_if(windows_, [&](const QueueWindow& window) { return window.end <= slice.span.end; });
  slice = {};
}

Shares Verdicts::shares_of(const Slice& slice) {
  const Nanos frame_time = slice.time / slice.frames;
  Shares shares{.gpu = share_of(slice.gpu, frame_time),
                .whole_gpu = gpu_.busy_share(slice.span),
                .external = share_of(slice.external, frame_time).value_or(0),
                .work = share_of(slice.cpu, frame_time),
                .in_display = share_of(slice.in_display, frame_time),
                .software_driver = software_driver_};
  if (shares.gpu) {
    measured_ = {slice.span.end, *shares.gpu, shares.external};
  } else if (measured_ && slice.span.end - measured_->time < sample_lifetime) {
    shares.gpu = measured_->busy;
    shares.external = measured_->external;
  } else {
    // Work that outlasts the wait for it leaves its frame without GPU times, but shows in its queue.
    for (const QueueWindow& window : windows_)
      if (slice.span.overlap(window.begin, window.end) > 0 && ratio(window.busy, window.covered) >= saturated)
        shares.gpu = 1;
  }
  add_thread_shares(slice, shares);
  return shares;
}

void Verdicts::add_thread_shares(const Slice& slice, Shares& shares) {
  std::erase_if(compilers_, [&](Compiler compiler) {
    return compiler.seen < slice.span.end - compiler_memory || compiler.seen >= slice.span.end;
  });
  const auto share = [&](Nanos time) { return std::min(1.0, ratio(time, slice.span.length())); };
  for (const ThreadUse& use : threads_.use_in(slice.span)) {
    if (use.thread == slice.thread) {
      shares.in_fences = share(use.gpu_wait);
      shares.in_submit = share(use.submit);
      if (shares.in_display) shares.in_display = std::max(*shares.in_display, share(use.display_wait));
      if (shares.work)
        shares.work =
            std::min(1.0, std::max(*shares.work + use.starved, share(use.pipeline + use.allocation)));
      continue;
    }
    shares.other_in_fences = std::max(shares.other_in_fences, share(use.gpu_wait));
    shares.other_in_display = std::max(shares.other_in_display, share(use.display_wait));

    // A call is seen only once it ends, so a thread that was just compiling is taken to be at it still.
    if (compiles_in_background(use, slice)) compilers_.push_back({use.thread, slice.span.end});
    const auto is_this = [&](Compiler compiler) { return compiler.thread == use.thread; };
    if (std::any_of(compilers_.begin(), compilers_.end(), is_this)) continue;
    const double outside_calls = 1 - share(use.gpu_wait + use.display_wait + use.pipeline);
    shares.other_work = std::max(shares.other_work, std::min(use.running + use.starved, outside_calls));
  }
}

// For long, and while frames kept coming.
bool Verdicts::compiles_in_background(const ThreadUse& use, const Slice& slice) const {
  if (use.pipeline == 0) return false;
  Nanos time = 0;
  for (const Call& call : threads_.calls())
    if (call.thread == use.thread && call.kind == Call::Kind::pipeline &&
        slice.span.overlap(call.begin, call.end) > 0)
      time += call.end - call.begin;
  return time >= std::max(slice_length / 2, 2 * slice.longest_frame);
}

void Verdicts::vote(Cause cause) {
  votes_[vote_count_++ % votes_.size()] = cause;
  const auto count = [&](Cause candidate) {
    return std::count(votes_.begin(), votes_.begin() + std::min(vote_count_, votes_.size()), candidate);
  };
  if (steady_ == Cause::unknown || count(cause) >= votes_to_change || count(steady_) == 0) steady_ = cause;
}

void Verdicts::Means::add(const Slice& slice, const Bottleneck& bottleneck) {
  latency.add(slice.latency.get(), slice.frames);
  if (!bottleneck.has_split) return;
  const Nanos frame_time = slice.time / slice.frames;
  cpu_work.add(scaled(frame_time, bottleneck.cpu_work), slice.frames);
  gpu_wait.add(scaled(frame_time, bottleneck.gpu_wait), slice.frames);
  display_wait.add(scaled(frame_time, bottleneck.display_wait), slice.frames);
  blocked.add(scaled(frame_time, bottleneck.blocked), slice.frames);
}

void Verdicts::Means::fade(double factor) {
  for (MeanTime* mean : {&cpu_work, &gpu_wait, &display_wait, &blocked, &latency}) mean->fade(factor);
}

Verdict Verdicts::Means::as_verdict(Cause cause) const {
  return {cause, cpu_work.get(), gpu_wait.get(), display_wait.get(), blocked.get(), latency.get()};
}

}  // namespace ringside::diagnosis
