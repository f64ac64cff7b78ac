#pragma once

#include <optional>

#include "capture/diagnosis.hpp"
#include "capture/export/exporter.hpp"
#include "capture/read/importer.hpp"
#include "capture/report/window_pool.hpp"

namespace ringside {

// Counted from the first frame, as in a report.
struct TimeRange {
  Nanos from = INT64_MIN, to = INT64_MAX;
};

// Feeds an exporter the records of a file that begin in a range:
//   Export job(*exporter, range);
//   read_capture(path, job.consumer());
//   job.finish();
class Export {
 public:
  explicit Export(Exporter& exporter, TimeRange range = {}) : exporter_(exporter), range_(range) {}

  Consumer consumer();
  void finish();

  std::uint64_t frames() const { return frames_; }  // how many were in the range

 private:
  void add(const Batch& batch);
  void begin();
  void pass_on(const Batch& batch);
  void pass_on_windows(const std::vector<QueueWindow>& windows);
  void pass_on_hitches();
  bool is_in_range(Nanos time) const;

  Exporter& exporter_;
  TimeRange range_;
  Subject subject_;
  Nanos origin_ = unknown_time;
  std::vector<Batch> early_;  // those before the first frame, which sets the origin
  // It sees the whole file, so that a range has the hitches and causes that the report gives.
  std::optional<Diagnosis> diagnosis_;
  std::vector<Hitch> hitches_;
  WindowPool pool_;
  std::uint64_t frames_ = 0;
};

}  // namespace ringside
