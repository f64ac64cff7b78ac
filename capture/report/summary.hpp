#pragma once

#include <array>
#include <memory>

#include "capture/read/importer.hpp"
#include "capture/report/statistics.hpp"
#include "sampler/findings.hpp"
#include "sampler/queue_load.hpp"

namespace ringside {

// Reports list these apart.
enum class SeriesGroup { engine, sensor, oa, oa_range };
SeriesGroup group_of(const Series& series);

struct SeriesSummary {
  SeriesRef series;
  Statistics values;
  std::string reason;  // why the latest reading has no value
};

// Everything that a report says about one file.
struct Summary {
  FileInfo file;
  // From the first frame to the last, or without frames from the first record to the last.
  Nanos begin = unknown_time, end = unknown_time;

  FrameTimes frame_times;  // in the order of the file
  FrameStatistics frames;
  // Per frame, in milliseconds, over the frames that have the figure.
  Statistics gpu_busy, in_acquire, in_present, own_cpu, hud_gpu;

  Verdict verdict;
  std::array<Nanos, 5> time_under{};  // by the Cause that was the verdict
  std::vector<Hitch> hitches;

  std::vector<QueueLoad> queues;
  std::vector<SeriesSummary> series;  // in order of appearance
  // The energy of the game's GPU over the run, and whether a counter gave it or power readings did.
  std::optional<double> energy_joules;
  bool energy_is_counted = false;

  std::vector<Mark> marks;
  std::uint64_t dropped = 0;

  std::optional<double> duration_seconds() const;
  std::optional<double> joules_per_frame() const;
};

// Sums up a file as it is read:
//   Summariser summariser;
//   const Summary summary = summariser.finish(read_capture(path, summariser.consumer()));
class Summariser {
 public:
  static constexpr std::size_t most_frames = 100'000'000;

  Summariser();
  ~Summariser();

  void begin(const Subject& subject);
  void add(const Batch& batch);
  Consumer consumer();  // calls those two, and needs no submissions

  Summary finish(FileInfo file);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ringside
