#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sampler/findings.hpp"
#include "sampler/records.hpp"

namespace ringside {

// A queue's busy share and depths over some stretch of time.
struct QueueLoad {
  QueueInfo queue;
  std::optional<double> busy_percent, queued, runnable, running;
  std::optional<double> coverage;  // the share of its submissions that were measured, 0 to 1
};

// What the capture writer and the flight recorder are doing.
struct RecordingStatus {
  enum class State { idle, delayed, recording, saved, failed };
  State state = State::idle;
  Nanos since = 0;  // when it entered the state; for `delayed`, when recording will start
  std::string path, error;
};

// Everything that a panel may draw. Immutable once published.
struct Snapshot {
  Nanos time = 0;
  Subject subject;
  std::vector<QueueLoad> queues;
  std::vector<Reading> readings;  // the latest of each series
  ClientList clients;
  Verdict verdict;
  std::vector<Hitch> hitches;  // recent ones, oldest first
  RecordingStatus recording;
  std::uint64_t dropped = 0;
};

}  // namespace ringside
