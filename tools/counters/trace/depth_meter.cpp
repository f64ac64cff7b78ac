#include "tools/counters/trace/depth_meter.hpp"

#include <algorithm>

#include "sampler/base/text.hpp"

namespace ringside::counters {
namespace {

bool uses_gpu_scheduler(const Gpu& gpu) {
  constexpr std::string_view others[] = {"i915", "nvidia", "radeon", "virtio-pci", "virtio_gpu", "vmwgfx"};
  return std::find(std::begin(others), std::end(others), gpu.driver) == std::end(others);
}

EventDecoder choose_events(const Gpu& gpu) {
  std::vector<EventFamily> families;
  if (gpu.driver == "i915") families = {EventFamily::i915};
  if (uses_gpu_scheduler(gpu)) families = {EventFamily::scheduler, EventFamily::old_scheduler};
  if (gpu.driver == "amdgpu") families.push_back(EventFamily::amdgpu);
  for (const EventFamily family : families) {
    EventDecoder decoder(read_formats(tracefs_folder, tracepoints_of(family)).get(), family);
    if (decoder.possible_detail()) return decoder;
  }
  throw std::runtime_error(text("the {} driver has no tracepoints for its jobs", gpu.driver));
}

JobTracker::Filter rings_of(const Gpu& gpu) {
  return [gpu](std::string_view device, std::string_view ring) {
    if (device.empty()) return is_xe_scheduler(ring) == (gpu.driver == "xe");
    return device == gpu.id || std::find(gpu.nodes.begin(), gpu.nodes.end(), device) != gpu.nodes.end();
  };
}

}  // namespace

class DepthMeter::Reader final : public Source {
 public:
  explicit Reader(std::shared_ptr<DepthMeter> meter)
      : meter_(std::move(meter)),
        readings_(meter_->detail_, meter_->gpu_.id),
        previous_(meter_->totals_),
        losses_(meter_->losses_) {}

  void sample(Nanos time, Batch& out) override {
    meter_->update();
    meter_->require_unambiguous();
    std::vector<RingTime> spent = meter_->totals_;
    for (std::size_t i = 0; i < previous_.size(); ++i) spent[i] = spent[i] - previous_[i];
    previous_ = meter_->totals_;

    Batch fresh;
    readings_.append(time, meter_->tracker_.rings(), spent, fresh);
    if (!fresh.readings.empty()) {
      latest_ = std::move(fresh.readings);
    } else if (losses_ != meter_->losses_) {
      for (Reading& reading : latest_) reading = {reading.series, time, {}, "the kernel lost trace events"};
    }
    losses_ = meter_->losses_;
    // Until the next window closes the last values stand, so that another source does not take the row.
    for (const Reading& reading : latest_)
      out.readings.push_back({reading.series, time, reading.value, reading.reason});
  }

 private:
  std::shared_ptr<DepthMeter> meter_;
  DepthReadings readings_;
  std::vector<RingTime> previous_;
  std::uint64_t losses_;
  std::vector<Reading> latest_;
};

DepthMeter::DepthMeter(const Host& host, const Gpu& gpu, const std::vector<Gpu>& all)
    : host_(host),
      gpu_(gpu),
      decoder_(choose_events(gpu)),
      detail_(decoder_.possible_detail().value_or(Detail::in_flight)),
      tracker_(decoder_.family(), detail_, rings_of(gpu)) {
  const EventFamily family = decoder_.family();
  if (family == EventFamily::old_scheduler || family == EventFamily::amdgpu) {
    std::copy_if(all.begin(), all.end(), std::back_inserter(lookalikes_), [&](const Gpu& other) {
      return other.id != gpu.id && uses_gpu_scheduler(other) &&
             (other.driver == "xe") == (gpu.driver == "xe");
    });
  }
  require_unambiguous();
  instance_ = std::make_unique<TraceInstance>(tracefs_folder, tracepoints_of(family));
  // The first moments lack the jobs that were already under way.
  tracker_.count_from(now() + 50 * millisecond);
}

void DepthMeter::require_unambiguous() const {
  for (const Gpu& other : lookalikes_) {
    if (is_suspended(host_, other)) continue;
    throw std::runtime_error(
        "this kernel's events do not say which GPU they are from: use Linux 6.17 or later");
  }
}

void DepthMeter::drain() {
  const auto record = [this](Nanos time, Bytes bytes) {
    if (const auto event = decoder_.decode(bytes)) tracker_.add(time, *event);
  };
  const auto loss = [this](Nanos from, Nanos until) {
    tracker_.lose(from, until);
    ++losses_;
  };
  tracker_.advance(instance_->drain({record, loss}), batch_);
  totals_.resize(tracker_.rings().size());
  for (const QueueWindow& window : batch_.windows) totals_[window.queue].add(window);
  batch_.windows.clear();
  batch_.submissions.clear();
}

std::unique_ptr<Source> DepthMeter::reader() {
  return std::make_unique<Reader>(std::static_pointer_cast<DepthMeter>(shared_from_this()));
}

}  // namespace ringside::counters
