#include "capture/diagnosis/slow_frames.hpp"

#include <array>
#include <cmath>
#include <span>

namespace ringside::diagnosis {
namespace {

constexpr std::size_t neighbours = 15;  // on each side
constexpr std::size_t fewest_neighbours = 4, most_in_flight = 4, most_kept = 256;
constexpr double times_usual = 1.7, times_upper_quartile = 1.35;
// A game's first frames are slow while the driver prepares its swapchain and shaders, and interrupt nothing.
constexpr std::uint64_t last_warm_up_frame = 4;
constexpr Nanos least_excess = 2 * millisecond;

using Frames = std::span<const Frame>;

// The given quantile of the times that are known, or 0 without any.
template <typename TimeOf>
Nanos quantile(Frames frames, double position, TimeOf time_of) {
  std::array<Nanos, 2 * neighbours + 1> times{};
  std::size_t count = 0;
  for (const Frame& frame : frames)
    if (const Nanos time = time_of(frame); time >= 0) times[count++] = time;
  if (count == 0) return 0;
  const auto chosen = times.begin() + std::lround(position * static_cast<double>(count - 1));
  std::nth_element(times.begin(), chosen, times.begin() + count);
  return *chosen;
}

Nanos duration_of(const Frame& frame) { return frame.duration(); }
Nanos in_display(const Frame& frame) {
  return std::max<Nanos>(frame.in_present, 0) + std::max<Nanos>(frame.in_acquire, 0);
}

// Whether the median of `side` is at most `limit`, without sorting: nearly every frame fails here.
bool is_mostly_under(Frames side, Nanos limit) {
  std::size_t under = 0;
  for (const Frame& frame : side) under += frame.duration() <= limit;
  return side.size() < fewest_neighbours || 2 * under > side.size();
}

void weigh_gpu_work(SlowFrame& slow, Frames in_flight) {
  const Span span = slow.span();
  // Under vsync, the refresh that late work misses comes up to a frame after it.
  const Span reach{span.begin - slow.usual, span.end};
  Nanos previous_end = unknown_time;
  for (const Frame& frame : in_flight) {
    if (frame.gpu_busy < 0) {
      slow.gpu_measured = false;
      previous_end = unknown_time;
      continue;
    }
    const bool is_placed = known(frame.gpu_begin) && known(frame.gpu_end);
    const Nanos inside = is_placed ? reach.overlap(frame.gpu_begin, frame.gpu_end) : frame.gpu_busy;
    slow.extra_gpu += std::clamp<Nanos>(frame.gpu_busy - slow.usual_gpu, 0, inside);
    if (inside > frame.gpu_busy / 4) slow.longest_gpu = std::max(slow.longest_gpu, frame.gpu_busy);

    if (is_placed && known(frame.first_submit)) {
      const Nanos external = std::max<Nanos>(frame.external_wait, 0);
      slow.extra_external += std::clamp<Nanos>(external - slow.usual_external, 0,
                                               span.overlap(frame.first_submit, frame.gpu_end));
      if (known(previous_end) && known(frame.external_wait))
        slow.gpu_late += std::max<Nanos>(
            0, span.overlap(std::max(frame.first_submit, previous_end), frame.gpu_begin) - external);
    }
    previous_end = frame.gpu_end;
  }
}

}  // namespace

void SlowFrames::add(const Frame& frame, std::deque<SlowFrame>& found) {
  if (frames_.size() == most_kept) {
    const std::size_t dropped = next_ - neighbours;
    frames_.erase(frames_.begin(), frames_.begin() + static_cast<std::ptrdiff_t>(dropped));
    next_ -= dropped;
  }
  frames_.push_back(frame);
  if (frames_.size() > next_ + neighbours) examine(next_++, found);
}

void SlowFrames::finish(std::deque<SlowFrame>& found) {
  while (next_ < frames_.size()) examine(next_++, found);
}

void SlowFrames::examine(std::size_t position, std::deque<SlowFrame>& found) const {
  const Frame& frame = frames_[position];
  if (frame.index <= last_warm_up_frame) return;
  const std::size_t first = position - std::min(position, neighbours);
  const Frames all =
      Frames(frames_).subspan(first, std::min(frames_.size(), position + neighbours + 1) - first);
  const Frames before = all.first(position - first), after = all.subspan(position - first + 1);

  const Nanos limit = std::min(scaled(frame.duration(), 1 / times_usual), frame.duration() - least_excess);
  if (!is_mostly_under(before, limit) || !is_mostly_under(after, limit)) return;
  if (std::max(before.size(), after.size()) < fewest_neighbours) return;
  // Uneven pacing, such as frames that take one refresh and two by turns, is the game's normal.
  if (frame.duration() < scaled(quantile(all, 0.75, duration_of), times_upper_quartile)) return;

  const auto median = [&](Nanos Frame::*field) {
    return quantile(all, 0.5, [field](const Frame& each) { return each.*field; });
  };
  SlowFrame slow{.frame = frame,
                 .usual = std::min(limit, quantile(all, 0.5, duration_of)),
                 .usual_cpu = median(&Frame::thread_cpu),
                 .usual_gpu = median(&Frame::gpu_busy),
                 .usual_external = median(&Frame::external_wait),
                 .extra_in_display = in_display(frame) - quantile(all, 0.5, in_display)};
  const std::size_t earlier = std::min(before.size(), most_in_flight);
  weigh_gpu_work(slow, all.subspan(before.size() - earlier, earlier + 1));
  found.push_back(slow);
}

}  // namespace ringside::diagnosis
