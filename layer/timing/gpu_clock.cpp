#include "layer/timing/gpu_clock.hpp"

#include <cmath>
#include <utility>

namespace ringside {
namespace {

constexpr Nanos calibration_interval = second;
constexpr int calibration_tries = 3;
constexpr Nanos good_deviation = 5 * microsecond, worst_deviation = 500 * microsecond;
// Covers a second's drift between two crystals several times over.
constexpr Nanos tolerance = 500 * microsecond;
// The clocks must agree for this long before they are believed again.
constexpr Nanos probation = 2 * second;

}  // namespace

GpuClock::GpuClock(double tick_nanos, std::uint32_t valid_bits, Calibrate calibrate)
    : tick_nanos_(tick_nanos),
      spare_bits_(64 - std::clamp(valid_bits, 1U, 64U)),
      calibrate_(std::move(calibrate)) {}

// The shorter way round the counter's width, kept small enough that nonsense cannot overflow.
Nanos GpuClock::nanos_between(std::uint64_t from, std::uint64_t to) const {
  const std::int64_t ticks = static_cast<std::int64_t>((to - from) << spare_bits_) >> spare_bits_;
  return std::llround(std::clamp(static_cast<double>(ticks) * tick_nanos_, -1e18, 1e18));
}

Span GpuClock::convert(const Calibration& anchor, std::uint64_t start, std::uint64_t finish) const {
  const Nanos begin = anchor.time + nanos_between(anchor.ticks, start);
  return {begin, begin + nanos_between(start, finish)};
}

std::optional<Span> GpuClock::by_calibration(std::uint64_t start, std::uint64_t finish, Span possible) const {
  for (const auto* calibration : {&calibration_, &previous_}) {
    if (!*calibration) continue;
    const Span span = convert(**calibration, start, finish);
    const Nanos slack = tolerance + (*calibration)->deviation;
    if (span.begin >= possible.begin - slack && span.end >= span.begin - slack &&
        span.end <= possible.end + slack)
      return span;
  }
  return std::nullopt;
}

void GpuClock::recalibrate(Nanos time) {
  calibrated_at_ = time;
  std::optional<Calibration> best;
  for (int attempt = 0; attempt < calibration_tries && !(best && best->deviation <= good_deviation);
       ++attempt) {
    const auto tried = calibrate_();
    if (tried && tried->deviation <= (best ? best->deviation : worst_deviation)) best = tried;
  }
  if (best) previous_ = std::exchange(calibration_, best);
}

Span GpuClock::place(std::uint64_t start, std::uint64_t finish, Span possible) {
  const Nanos time = possible.end;
  if (calibrate_) {
    const bool due = !known(calibrated_at_) || time - calibrated_at_ >= calibration_interval;
    // After a suspend the clocks have jumped apart, and calibrating again is all that is needed.
    if (due || (!doubted_ && !by_calibration(start, finish, possible))) recalibrate(time);
  }
  const std::optional<Span> calibrated = by_calibration(start, finish, possible);
  if (!calibrated) doubted_until_ = time + probation;
  doubted_ = time < doubted_until_;
  if (calibrated && !doubted_) {
    estimate_.reset();
    return *calibrated;
  }
  Span span = convert(estimate_.value_or(Calibration{start, possible.begin}), start, finish);
  const Nanos length = std::clamp<Nanos>(span.end - span.begin, 0, possible.end - possible.begin);
  span.begin = std::clamp(span.begin, possible.begin, possible.end - length);
  estimate_ = {start, span.begin};
  return {span.begin, span.begin + length};
}

std::string_view GpuClock::doubt() const {
  if (!calibrate_) return "the driver cannot compare the GPU's clock with the CPU's";
  return doubted_ ? "the GPU's and the CPU's clocks disagree" : "";
}

}  // namespace ringside
