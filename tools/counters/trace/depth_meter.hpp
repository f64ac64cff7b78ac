#pragma once

#include "sampler/sensors/gpu.hpp"
#include "tools/counters/base/meter.hpp"
#include "tools/counters/trace/depth_readings.hpp"
#include "tools/counters/trace/instance.hpp"
#include "tools/counters/trace/job_tracker.hpp"

namespace ringside::counters {

// The depths of every process on one GPU's rings, from tracepoints.
class DepthMeter final : public Meter {
 public:
  // `all` are the machine's GPUs. Throws if the kernel, the driver or the rights do not allow it.
  DepthMeter(const Host& host, const Gpu& gpu, const std::vector<Gpu>& all);

  std::unique_ptr<Source> reader();

 private:
  class Reader;
  void drain() override;
  void require_unambiguous() const;

  const Host& host_;
  Gpu gpu_;
  EventDecoder decoder_;
  Detail detail_;
  std::vector<Gpu> lookalikes_;  // other GPUs whose events cannot be told from this one's
  JobTracker tracker_;
  std::unique_ptr<TraceInstance> instance_;
  Batch batch_;
  std::vector<RingTime> totals_;  // by ring
  std::uint64_t losses_ = 0;
};

}  // namespace ringside::counters
