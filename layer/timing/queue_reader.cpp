#include "layer/timing/queue_reader.hpp"

#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr std::uint32_t first_stock = 3 * Brackets::block_size;
constexpr Nanos stuck_after = second;

bool has_shader_clock(const Queue& queue) {
  return queue.device.shader_clock && (queue.abilities & VK_QUEUE_GRAPHICS_BIT) != 0;
}

GpuClock::Calibrate calibration_of(const TimedDevice& device) {
  if (!device.calibrated) return nullptr;
  return [&vk = device.vk]() -> std::optional<GpuClock::Calibration> {
    constexpr VkCalibratedTimestampInfoEXT clocks[] = {
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, nullptr, VK_TIME_DOMAIN_DEVICE_EXT},
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, nullptr, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT}};
    std::uint64_t values[2]{}, deviation = 0;
    if (vk.GetCalibratedTimestampsEXT(vk.device, 2, clocks, values, &deviation) != VK_SUCCESS)
      return std::nullopt;
    return {{values[0], static_cast<Nanos>(values[1]),
             static_cast<Nanos>(std::min<std::uint64_t>(deviation, second))}};
  };
}

}  // namespace

QueueReader::QueueReader(Queue& queue)
    : queue_(queue), clock_(queue.device.tick_nanos, queue.timestamp_bits, calibration_of(queue.device)) {}

void QueueReader::fail(const std::exception& error) {
  queue_.failed.store(true, std::memory_order_relaxed);
  failure_ = error.what();
  log::warn(text("a queue is no longer measured. {}", failure_));
}

void QueueReader::stock_up() try {
  queue_.checkpoints.poll(now());
  // Compiling the shader clock would delay the game, so queries serve until the sampler has done that. Its
  // first use is slow too, and so should come while the game is still starting.
  if (queue_.unmeasurable.empty())
    queue_.brackets.restock(0, has_shader_clock(queue_) ? Brackets::block_size : first_stock);
} catch (const std::exception& error) {
  fail(error);
}

void QueueReader::check_on_compiler() {
  queue_.checkpoints.wait(queue_.first_painting.load(), 0);
  queue_.brackets.collect();
}

void QueueReader::expect(const events::Submitted& submitted, Timeline::Ticket ticket) {
  if (submitted.kind != Work::Kind::timed && submitted.kind != Work::Kind::hud) return;
  expected_.push_back({submitted.slot, ticket, submitted.time});
  slots_seen_ = submitted.slot + 1;
  ++demand_;
}

void QueueReader::read_timestamps(Timeline& timeline, Nanos time) {
  std::array<Stamps, Brackets::block_size> block;
  std::uint64_t first = 0, count = 0;
  Nanos read_at = 0;
  const std::uint64_t finished = queue_.checkpoints.slots_finished();
  auto next = expected_.begin();
  for (; next != expected_.end() && next->slot < queue_.brackets.used(); ++next) {
    Expected& batch = *next;
    if (batch.slot - first >= count) {
      first = batch.slot;
      count = queue_.brackets.read(first, finished, block);
      read_at = now();
    }
    const Stamps& stamps = block[static_cast<std::size_t>(batch.slot - first)];
    const Span possible{std::min(batch.submitted, read_at), read_at};
    if (stamps.start && stamps.finish) {
      const Span running = clock_.place(*stamps.start, *stamps.finish, possible);
      timeline.start(batch.ticket, running.begin);
      timeline.finish(batch.ticket, running.end);
      if (!clock_.doubt().empty()) timeline.mark_estimated(batch.ticket);
    } else if (batch.slot < finished) {
      timeline.abandon(batch.ticket);  // it completed, yet the driver has no result for it
    } else {
      // With no time for the start, it was after the last round; the timeline raises it further if it can.
      if (stamps.started && !std::exchange(batch.start_reported, true)) {
        timeline.start(batch.ticket, stamps.start ? clock_.place(*stamps.start, *stamps.start, possible).begin
                                                  : last_round_);
      }
      break;
    }
  }
  expected_.erase(expected_.begin(), next);
  last_round_ = time;
}

double QueueReader::read(Timeline& timeline, Nanos time, bool all_events_seen, bool measuring) {
  const std::uint32_t demand = std::exchange(demand_, 0);
  std::uint32_t fences_used = 0;
  if (!queue_.device.lost.load(std::memory_order_relaxed) && failure_.empty()) {
    try {
      fences_used = queue_.checkpoints.poll(time);
      queue_.brackets.collect();
      read_timestamps(timeline, time);
      if (all_events_seen) slots_seen_ = std::max(slots_seen_, used_before_events_);
      const std::uint64_t read_to = expected_.empty() ? slots_seen_ : expected_.front().slot;
      const bool stocking = measuring && queue_.unmeasurable.empty() && !queue_.device.closing.load();
      if (stocking && has_shader_clock(queue_)) queue_.brackets.use_shader_clock();
      queue_.brackets.restock(std::min(read_to, queue_.checkpoints.slots_finished()),
                              stocking ? first_stock + 3 * demand : 0);
      const Nanos waiting = queue_.checkpoints.waiting_since();
      stuck_ = known(waiting) && time - waiting > stuck_after && expected_.empty();
    } catch (const std::exception& error) {
      fail(error);
    }
  } else {
    for (const Expected& batch : std::exchange(expected_, {})) timeline.abandon(batch.ticket);
  }
  return std::max(static_cast<double>(demand) / (Brackets::block_size * Brackets::most_blocks),
                  static_cast<double>(fences_used) / Checkpoints::most_fences);
}

std::string QueueReader::no_busy_reason() const {
  if (queue_.device.lost.load(std::memory_order_relaxed)) return "the GPU was lost";
  if (!failure_.empty()) return failure_;
  if (!queue_.unmeasurable.empty()) return queue_.unmeasurable;
  return stuck_ ? "stuck in work that was not measured" : "";
}

std::string QueueReader::no_depths_reason() const {
  const std::string reason = no_busy_reason();
  return reason.empty() ? std::string(clock_.doubt()) : reason;
}

}  // namespace ringside
