#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sampler/findings.hpp"
#include "sampler/queue_load.hpp"
#include "sampler/records.hpp"

namespace ringside {

// What the capture writer and the flight recorder are doing.
struct RecordingStatus {
  enum class State { idle, delayed, recording, saved, failed };
  State state = State::idle;
  Nanos since = 0;  // when it entered the state; for `delayed`, when recording will start
  std::string path, error;
};

// Means over the frames of the last second.
struct FrameStats {
  std::optional<double> fps;
  std::optional<double> low_fps;  // 1000 / the mean of the slowest 1% of the graph's frame times in ms
  Nanos frame_time = unknown_time, gpu_busy = unknown_time;
  Nanos in_acquire = unknown_time, in_present = unknown_time;
  Nanos hud_gpu = unknown_time, own_cpu = unknown_time;  // over the whole graph, since few frames have them
  Nanos stalled_for = unknown_time;  // known while the next frame is overdue; there are no means then
};

// The last few seconds in slices of time. Each holds the worst frame that touched it, so no spike is lost.
struct FrameGraph {
  static constexpr int columns = 160;
  static constexpr Nanos column_time = 32 * millisecond;
  struct Column {
    float frame_ms = 0, gpu_ms = 0;  // 0 where there is none to draw
  };

  Nanos begin = 0;
  std::array<Column, columns> worst{};
};

inline FrameGraph::Column column_of(const Frame& frame) {
  return {static_cast<float>(to_milliseconds(frame.duration())),
          known(frame.gpu_busy) ? static_cast<float>(to_milliseconds(frame.gpu_busy)) : 0};
}

inline FrameGraph::Column worse_of(FrameGraph::Column one, FrameGraph::Column other) {
  return {std::max(one.frame_ms, other.frame_ms), std::max(one.gpu_ms, other.gpu_ms)};
}

// The latest finished work, oldest first.
struct RecentWork {
  std::vector<Frame> frames;
  std::vector<Submission> submissions;
};

// Everything that a panel may draw. Immutable once published.
struct Snapshot {
  Nanos time = 0;
  Subject subject;
  FrameStats frames;
  FrameGraph graph;
  RecentWork work;
  std::vector<QueueLoad> queues;              // those in use
  std::vector<Reading> readings;              // the latest of each series
  std::shared_ptr<const ClientList> clients;  // null when there is no fresh list
  Verdict verdict;
  std::vector<Hitch> hitches;  // recent ones, oldest first
  RecordingStatus recording;
  std::uint64_t dropped = 0;  // since the start
};

}  // namespace ringside
