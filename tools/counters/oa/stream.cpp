#include "tools/counters/oa/stream.hpp"

#include <cmath>
#include <stdexcept>

#include "sampler/base/text.hpp"

namespace ringside::counters {
namespace {

unsigned exponent_for(std::uint64_t report_hz) {
  return static_cast<unsigned>(
      std::max(std::lround(std::log2(static_cast<double>(report_hz) / 1000)) - 1, 0L));
}

}  // namespace

Nanos report_period(std::uint64_t report_hz) {
  return static_cast<Nanos>((std::uint64_t{2 * second} << exponent_for(report_hz)) / report_hz);
}

OaStream::OaStream(std::unique_ptr<OaDevice> device, const OaSelection& selection,
                   std::function<void(Bytes)> record)
    : device_(std::move(device)),
      catalogue_(selection.catalogue),
      set_(*selection.set),
      record_(std::move(record)),
      decoder_(*catalogue_, set_),
      tick_(1e9 / static_cast<double>(device_->report_hz(set_))),
      period_(report_period(device_->report_hz(set_))) {
  if (record_) record_(recording_header(catalogue_->facts(), set_));
  correlate();
  opened_ = now();
  stream_ = device_->open(set_, exponent_for(device_->report_hz(set_)));
}

void OaStream::correlate() {
  correlated_ = now();
  const auto correlation = device_->correlate();
  if (!correlation) return;
  if (record_) {
    std::vector<std::uint8_t> record;
    append_correlation(record, catalogue_->facts().driver, *correlation);
    record_(record);
  }
  if (!streamer_agrees_ || device_->streamer_hz() == 0) return;
  const long double ratio = static_cast<long double>(device_->report_hz(set_)) / device_->streamer_hz();
  anchor_ticks_ = static_cast<std::uint32_t>(std::fmod(correlation->gpu_ticks * ratio, 0x1p32L));
  anchor_time_ = static_cast<Nanos>(correlation->cpu_time);
}

Nanos OaStream::time_of(std::uint32_t timestamp) {
  const auto mapped = [&] {
    return anchor_time_ + std::llround(static_cast<std::int32_t>(timestamp - anchor_ticks_) * tick_);
  };
  // The first report shows whether the unit runs on the command streamer's clock. If not, its own clock is
  // followed from when the stream was opened.
  if (!known(latest_)) {
    streamer_agrees_ =
        known(anchor_time_) && mapped() > opened_ - 10 * millisecond && mapped() < now() + second;
    if (!streamer_agrees_) anchor_time_ = opened_, anchor_ticks_ = timestamp;
  }
  const Nanos time = mapped();
  if (!streamer_agrees_ && time - anchor_time_ > second) anchor_time_ = time, anchor_ticks_ = timestamp;
  return latest_ = std::max(latest_, time);
}

// A wrong idea of the timestamp frequency would scale every time and clock that the metrics give.
void OaStream::check_clock(Nanos time) {
  constexpr Nanos span = 5 * second;
  if (known(counted_since_) && time - counted_since_ < span) return;
  if (known(counted_since_)) {
    const double ratio =
        static_cast<double>(counted_ticks_) * tick_ / static_cast<double>(time - counted_since_);
    if (ratio > 1.8 || (ratio > 0.45 && ratio < 0.55)) {
      throw std::runtime_error(
          text("the OA clock runs at {:.1f} times the rate that the driver gives", ratio));
    }
  }
  counted_since_ = time;
  counted_ticks_ = 0;
}

void OaStream::drain(const std::function<void(Nanos, const OaStep&)>& visit) {
  bool fresh = false;
  for (Bytes records; !(records = device_->read(stream_.get(), set_, buffer_)).empty();) {
    if (record_) record_(records);
    for (Bytes record = take_record(records); !record.empty(); record = take_record(records)) {
      const OaStep* step = decoder_.decode(record);
      if (step == nullptr) continue;
      if (step->overrun) {
        counted_since_ = unknown_time;
        correlate();  // the gap may be longer than the timestamp's range
      }
      counted_ticks_ += step->ticks;
      fresh = true;
      visit(time_of(step->timestamp), *step);
    }
  }
  const Nanos time = now();
  if (fresh) check_clock(time);
  if (time - correlated_ >= second) correlate();
}

}  // namespace ringside::counters
