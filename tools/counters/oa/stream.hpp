#pragma once

#include "tools/counters/oa/device.hpp"

namespace ringside::counters {

// The time between reports: about a millisecond, which is short enough that no counter wraps twice.
Nanos report_period(std::uint64_t report_hz);

// An open OA unit.
class OaStream {
 public:
  // `record` is given a recording of the stream, piece by piece. Throws with what the user can do.
  OaStream(std::unique_ptr<OaDevice> device, const OaSelection& selection,
           std::function<void(Bytes)> record = {});

  Nanos period() const { return period_; }

  // Calls `visit` with each new report and its time on the monotonic clock. Throws if the stream has failed.
  void drain(const std::function<void(Nanos, const OaStep&)>& visit);

  // Ends the recording, whose last record must be later than every report.
  void finish() { correlate(); }

 private:
  void correlate();
  Nanos time_of(std::uint32_t timestamp);
  void check_clock(Nanos time);

  std::unique_ptr<OaDevice> device_;
  std::shared_ptr<const OaCatalogue> catalogue_;
  const OaSet& set_;
  std::function<void(Bytes)> record_;
  OaDecoder decoder_;
  double tick_;  // nanoseconds
  Nanos period_;
  Descriptor stream_;
  std::vector<std::uint8_t> buffer_;

  // A report timestamp, and when it was current.
  std::uint32_t anchor_ticks_ = 0;
  Nanos anchor_time_ = unknown_time;
  bool streamer_agrees_ = true;  // whether its clock can serve as the anchor
  Nanos opened_ = 0, correlated_ = 0, latest_ = unknown_time;
  Nanos counted_since_ = unknown_time;
  std::uint64_t counted_ticks_ = 0;
};

}  // namespace ringside::counters
