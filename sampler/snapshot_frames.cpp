#include "sampler/snapshot_frames.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace ringside {
namespace {

constexpr int columns = FrameGraph::columns;
constexpr int slices_in_a_second = second / FrameGraph::column_time + 1;
constexpr std::size_t most_frames_for_low = 10'000;
// Frames are reported once their GPU work is done, so a shorter silence says nothing.
constexpr Nanos shortest_stall = second;

std::int64_t slice_at(Nanos time) {
  return time / FrameGraph::column_time - (time % FrameGraph::column_time < 0 ? 1 : 0);
}

std::size_t place_of(std::int64_t slice) {
  return static_cast<std::size_t>((slice % columns + columns) % columns);
}

}  // namespace

void FrameHistory::Mean::add(Nanos time) {
  if (known(time)) add(Mean{static_cast<float>(time), 1});
}

void FrameHistory::Mean::add(const Mean& other) {
  total += other.total;
  count += other.count;
}

Nanos FrameHistory::Mean::value() const {
  return count > 0 ? std::llround(static_cast<double>(total) / count) : unknown_time;
}

void FrameHistory::add(const Frame& frame) {
  if (!known(frame.begin) || frame.end <= frame.begin) return;
  const std::int64_t last = slice_at(frame.end);
  if (known(last_end_)) {
    for (auto slice = std::max(slice_at(last_end_), last - columns) + 1; slice <= last; ++slice) {
      slices_[place_of(slice)] = {};
    }
  }
  last_end_ = std::max(last_end_, frame.end);
  last_duration_ = frame.duration();
  const std::int64_t oldest = slice_at(last_end_) - columns + 1;
  if (last < oldest) return;

  const FrameGraph::Column column = column_of(frame);
  for (auto slice = std::max(slice_at(frame.begin), oldest); slice <= last; ++slice) {
    FrameGraph::Column& worst = slices_[place_of(slice)].worst;
    worst = worse_of(worst, column);
  }
  Slice& slice = slices_[place_of(last)];
  slice.frame_time.add(frame.duration());
  slice.gpu_busy.add(frame.gpu_busy);
  slice.in_acquire.add(frame.in_acquire);
  slice.in_present.add(frame.in_present);
  slice.hud_gpu.add(frame.hud_gpu);
  slice.own_cpu.add(frame.own_cpu);

  if (frame_times_.size() == 2 * most_frames_for_low) {
    frame_times_.erase(frame_times_.begin(), frame_times_.begin() + most_frames_for_low);
  }
  frame_times_.push_back(column.frame_ms);
}

FrameHistory::Slice FrameHistory::sum_of_last(int slices) const {
  Slice sum;
  std::size_t place = place_of(slice_at(last_end_));
  for (; slices > 0; --slices, place = (place == 0 ? columns : place) - 1) {
    for (const auto mean : {&Slice::frame_time, &Slice::gpu_busy, &Slice::in_acquire, &Slice::in_present,
                            &Slice::hud_gpu, &Slice::own_cpu}) {
      (sum.*mean).add(slices_[place].*mean);
    }
  }
  return sum;
}

std::optional<double> FrameHistory::low_fps(std::size_t frames) const {
  frames = std::min({frames, frame_times_.size(), most_frames_for_low});
  if (frames == 0) return std::nullopt;
  std::array<float, most_frames_for_low / 100> slowest;
  const auto end =
      std::partial_sort_copy(frame_times_.end() - static_cast<std::ptrdiff_t>(frames), frame_times_.end(),
                             slowest.begin(), slowest.begin() + (frames + 99) / 100, std::greater());
  return 1000.0 * static_cast<double>(end - slowest.begin()) / std::accumulate(slowest.begin(), end, 0.0);
}

void FrameHistory::describe(Nanos time, FrameStats& stats, FrameGraph& graph) const {
  if (!known(last_end_)) return;
  const Nanos silence = time - last_end_;
  const bool stalled = silence > shortest_stall + std::min(last_duration_, shortest_stall);

  const std::int64_t newest = slice_at(last_end_), first = (stalled ? slice_at(time) : newest) - columns + 1;
  graph.begin = first * FrameGraph::column_time;
  std::size_t place = place_of(first);
  for (int column = 0; column < columns; ++column, place = (place + 1) % columns) {
    graph.worst[column] = first + column <= newest
                              ? slices_[place].worst
                              : FrameGraph::Column{static_cast<float>(to_milliseconds(silence)), 0};
  }
  if (stalled) {
    stats.stalled_for = silence;
    return;
  }

  const Slice recent = sum_of_last(slices_in_a_second), all = sum_of_last(columns);
  stats.frame_time = recent.frame_time.value();
  stats.fps = 1 / to_seconds(stats.frame_time);
  stats.low_fps = low_fps(all.frame_time.count);
  stats.gpu_busy = recent.gpu_busy.value();
  stats.in_acquire = recent.in_acquire.value();
  stats.in_present = recent.in_present.value();
  stats.hud_gpu = all.hud_gpu.value();
  stats.own_cpu = all.own_cpu.value();
}

}  // namespace ringside
