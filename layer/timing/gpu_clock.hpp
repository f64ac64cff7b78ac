#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "sampler/span.hpp"

namespace ringside {

// Places one queue's timestamps on the CPU's clock, and notices when they cannot be right.
class GpuClock {
 public:
  struct Calibration {
    std::uint64_t ticks = 0;
    Nanos time = 0, deviation = 0;
  };
  using Calibrate = std::function<std::optional<Calibration>()>;

  // Without `calibrate`, timestamps are placed as early as their submissions allow: durations and gaps are
  // right, but waits are not.
  GpuClock(double tick_nanos, std::uint32_t valid_bits, Calibrate calibrate);

  // `possible` runs from the batch's submission to when its timestamps were read.
  Span place(std::uint64_t start, std::uint64_t finish, Span possible);

  // Why times cannot be compared with the CPU's; empty when they can.
  std::string_view doubt() const;

 private:
  Nanos nanos_between(std::uint64_t from, std::uint64_t to) const;
  Span convert(const Calibration& anchor, std::uint64_t start, std::uint64_t finish) const;
  std::optional<Span> by_calibration(std::uint64_t start, std::uint64_t finish, Span possible) const;
  void recalibrate(Nanos time);

  double tick_nanos_;
  unsigned spare_bits_;
  Calibrate calibrate_;
  // The previous one serves for timestamps from before a jump.
  std::optional<Calibration> calibration_, previous_, estimate_;
  Nanos calibrated_at_ = unknown_time;
  Nanos doubted_until_ = 0;
  bool doubted_ = false;
};

}  // namespace ringside
