#include "tools/counters/pmu/pmu_meter.hpp"

#include <algorithm>

namespace ringside::counters {

class PmuMeter::Reader final : public Source {
 public:
  explicit Reader(std::shared_ptr<PmuMeter> meter)
      : meter_(std::move(meter)), first_(meter_->read()), previous_(first_) {}

  void sample(Nanos time, Batch& out) override {
    meter_->update();
    Counts current = meter_->read();
    // The kernel samples some of these at 200 Hz, so a shorter stretch would be noise.
    constexpr std::uint64_t shortest = 10 * millisecond;
    if (current.events.empty() || current.events[0].enabled - previous_.events[0].enabled < shortest) return;
    for (const Gauge& gauge : meter_->gauges_) {
      Reading reading{gauge.series, time, value(gauge, current)};
      if (!reading.value) reading.reason = "the counter stood still or was reset";
      if (reading.value && gauge.series->unit == "%") reading.value = std::min(*reading.value, 100.0);
      out.readings.push_back(std::move(reading));
    }
    previous_ = std::move(current);
  }

 private:
  std::optional<double> value(const Gauge& gauge, const Counts& current) const {
    const Counts& earlier = gauge.form == Gauge::Form::total ? first_ : previous_;
    const auto growth = [&](std::size_t event) {
      return static_cast<double>(
          static_cast<std::int64_t>(current.events[event].value - earlier.events[event].value));
    };
    double sum = 0, divisor = 1;
    for (const std::size_t event : gauge.events) {
      const auto enabled = static_cast<Nanos>(current.events[event].enabled - earlier.events[event].enabled);
      if (growth(event) < 0 || enabled <= 0) return std::nullopt;
      sum += growth(event) / (gauge.form == Gauge::Form::per_second ? to_seconds(enabled) : 1);
    }
    if (gauge.form == Gauge::Form::per_read) divisor = static_cast<double>(current.reads - earlier.reads);
    if (gauge.form == Gauge::Form::ratio) {
      divisor = 0;
      for (const std::size_t event : gauge.divisors) divisor += growth(event);
    }
    return divisor > 0 ? std::optional(gauge.factor * sum / divisor) : std::nullopt;
  }

  std::shared_ptr<PmuMeter> meter_;
  Counts first_, previous_;
};

std::vector<std::size_t> PmuMeter::open(std::optional<std::uint64_t> config) {
  if (!config || !groups_.back().add(*config)) return {};
  return {event_count_++};
}

void PmuMeter::add(Gauge gauge) {
  if (!gauge.events.empty()) gauges_.push_back(std::move(gauge));
}

bool PmuMeter::gives(const Metric& metric) const {
  return std::any_of(gauges_.begin(), gauges_.end(),
                     [&](const Gauge& gauge) { return gauge.series->is(metric); });
}

std::unique_ptr<Source> PmuMeter::reader() {
  return std::make_unique<Reader>(std::static_pointer_cast<PmuMeter>(shared_from_this()));
}

PmuMeter::Counts PmuMeter::read() {
  Counts counts{++reads_};
  try {
    for (const EventGroup& group : groups_) group.read(counts.events);
  } catch (const std::exception& error) {
    fail(error);
    throw;
  }
  return counts;
}

}  // namespace ringside::counters
