#include "layer/timing/collector.hpp"

#include <algorithm>

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr Timeline::Options timeline_options{};
constexpr Nanos longest_period = 100 * millisecond, hidden_period = 250 * millisecond,
                shortest_period = millisecond;
// The sampler paces itself to use about this much of each stock between two rounds.
constexpr double stock_per_round = 0.2;
// A program that presents less often than this is budgeted as if it ran at `typical_frame`.
constexpr Nanos longest_frame = 250 * millisecond, typical_frame = 16 * millisecond;

std::string_view kind_of(VkQueueFlags abilities) {
  constexpr VkQueueFlags video = 0x20 | 0x40;  // decode and encode, which older headers lack
  if ((abilities & VK_QUEUE_GRAPHICS_BIT) != 0) return "graphics";
  if ((abilities & VK_QUEUE_COMPUTE_BIT) != 0) return "compute";
  if ((abilities & video) != 0) return "video";
  return (abilities & VK_QUEUE_TRANSFER_BIT) != 0 ? "transfer" : "other";
}

}  // namespace

Collector::Collector(Channel& channel, bool measure_all)
    : channel_(channel),
      measure_all_(measure_all),
      timeline_(timeline_options),
      frames_(timeline_options.patience),
      last_gather_(now()),
      period_(longest_period) {
  cost_.end = last_gather_;
  timeline_.set_measuring(false, last_gather_);
}

void Collector::add_queue(Queue& queue) {
  auto place = std::find(queues_.begin(), queues_.end(), nullptr);
  if (place == queues_.end()) place = queues_.emplace(place);
  queue.id = static_cast<std::uint16_t>(place - queues_.begin());
  *place = std::make_unique<Tracked>(Tracked{QueueReader(queue), {.id = queue.id}});
  if (channel_.measuring.load()) (*place)->reader.stock_up();
}

void Collector::remove_queues(const TimedDevice& device) {
  for (auto& tracked : queues_) {
    if (!tracked || &tracked->reader.queue().device != &device) continue;
    timeline_.remove_queue(tracked->info.id);
    tracked.reset();
  }
}

void Collector::set_measuring(bool measuring) {
  if (measuring == channel_.measuring.load()) return;
  for (const auto& tracked : queues_) {
    if (tracked && measuring) tracked->reader.stock_up();
  }
  semaphores_.forget_signals();
  cost_ = {.measured = true, .end = now()};
  timeline_.set_measuring(measuring, cost_.end);
  channel_.measuring_frame.store(true);
  channel_.measuring.store(measuring);
}

bool Collector::driver_is_compiling() const {
  return std::any_of(queues_.begin(), queues_.end(),
                     [](const auto& one) { return one && one->reader.queue().driver_is_compiling(); });
}

void Collector::check_on_compiler() {
  for (const auto& tracked : queues_) {
    if (tracked) tracked->reader.check_on_compiler();
  }
}

std::string Collector::free_name_for(const Queue& queue) const {
  const std::string kind(kind_of(queue.abilities));
  std::string name = kind;
  const auto has_name = [&](const auto& other) { return other && other->info.name == name; };
  for (int number = 2; std::any_of(queues_.begin(), queues_.end(), has_name); ++number)
    name = text("{} {}", kind, number);
  return name;
}

void Collector::take(const events::Wait& wait) {
  if (const auto point = semaphores_.wait(wait.point)) {
    waits_.push_back(*point);
  } else {
    external_wait_ = true;
  }
}

void Collector::take(const events::Signal& signal) { signals_.push_back(semaphores_.signal(signal.point)); }

void Collector::take(const events::Submitted& submitted) {
  if (Tracked* tracked = queues_[submitted.queue].get()) {
    const Queue& queue = tracked->reader.queue();
    const bool work = submitted.kind == Work::Kind::timed || submitted.kind == Work::Kind::untimed;
    if (work && tracked->info.name.empty()) {
      tracked->info.name = free_name_for(queue);
      timeline_.add_queue(queue.id, submitted.time);
    }
    const auto ticket =
        timeline_.submit({submitted.kind, queue.id, queue.id, frames_.current().index, submitted.time,
                          external_wait_ || submitted.sparse, waits_, signals_});
    tracked->reader.expect(submitted, ticket);
    frames_.current().submissions += work ? 1 : 0;
    if (submitted.kind == Work::Kind::hud || submitted.kind == Work::Kind::timed)
      frames_.add_timed_work(submitted.time);
    if (work && queue.unmeasurable.empty()) {
      ++cost_.batches;
      const bool stalls = queue.device.read_back == ReadBack::mapped_memory && !queue.device.software;
      cost_.stalling_batches += stalls ? 1 : 0;
      if (submitted.kind == Work::Kind::untimed) frames_.add_untimed_work();
    }
  }
  waits_.clear();
  signals_.clear();
  external_wait_ = false;
}

void Collector::take(const events::SubmitCall& call) {
  cost_.command_buffers += call.command_buffers;
  cost_.in_driver += call.in_driver;
  cost_.in_hooks += call.in_hook;
  frames_.add_time(&Frame::own_cpu, call.in_hook);
  const Nanos end = call.begin + call.in_hook + call.in_driver;
  if (end - call.begin >= shortest_call)
    batch_.calls.push_back({Call::Kind::submit, call.thread, call.begin, end});
}

void Collector::end_budget_period(Nanos time, bool measure_next) {
  cost_.duration = time - cost_.end;
  cost_.end = time;
  budget_.add(cost_);
  cost_ = {.measured = measure_next, .end = time};
  timeline_.set_measuring(measure_next && channel_.measuring.load(), time);
}

void Collector::take(const events::FrameBoundary& boundary) {
  if (!known(first_present_)) first_present_ = boundary.time;
  last_present_ = boundary.time;
  frames_.current().submissions += boundary.unseen_submissions;
  frames_.present({boundary.time, boundary.thread, boundary.thread_cpu});
  if (!known(boundary.thread_cpu)) return;
  if (!boundary.measure_next) frames_.add_untimed_work();
  end_budget_period(boundary.time, boundary.measure_next);
}

void Collector::take(const events::TimedCall& call) {
  using Role = events::TimedCall::Role;
  const Nanos length = call.end - call.begin;
  // The HUD's submit is a call like any other too, since some drivers wait for the game's drawing inside it.
  if (call.role == Role::own)
    frames_.add_time(&Frame::own_cpu, length);
  else if (call.role != Role::other)
    frames_.add_time(call.role == Role::acquire ? &Frame::in_acquire : &Frame::in_present, length);
  if (length >= shortest_call) batch_.calls.push_back({call.kind, call.thread, call.begin, call.end});
}

void Collector::take(const events::HostSignal& signal) { timeline_.signal(signal.point, signal.time); }

void Collector::take(const events::TimelineCreated& created) {
  semaphores_.add_timeline(created.initial.object);
  timeline_.signal(created.initial, 0);
}

void Collector::take(const events::SemaphoreLent& lent) { semaphores_.lend(lent.semaphore); }

void Collector::take(const events::SemaphoreDestroyed& destroyed) {
  semaphores_.remove(destroyed.semaphore);
  timeline_.forget(destroyed.semaphore);
}

void Collector::keep_budget(Nanos time) {
  if (measure_all_ || !channel_.measuring.load()) return;
  channel_.frame_odds.store(static_cast<std::uint32_t>(budget_.share_to_measure() * Channel::every_frame));
  if (time - last_present_ < longest_frame || time - cost_.end < typical_frame) return;
  const double frames = static_cast<double>(time - cost_.end) / typical_frame;
  cost_.batches = static_cast<std::uint32_t>(cost_.batches / frames);
  cost_.stalling_batches = static_cast<std::uint32_t>(cost_.stalling_batches / frames);
  cost_.command_buffers = static_cast<std::uint32_t>(cost_.command_buffers / frames);
  cost_.in_driver = static_cast<Nanos>(static_cast<double>(cost_.in_driver) / frames);
  cost_.in_hooks = static_cast<Nanos>(static_cast<double>(cost_.in_hooks) / frames);
  cost_.end = time - typical_frame;
  end_budget_period(time, channel_.draw_lot());
}

void Collector::announce_queues() {
  for (const auto& tracked : queues_) {
    if (!tracked || tracked->info.name.empty()) continue;
    QueueInfo& info = tracked->info;
    std::string no_busy = tracked->reader.no_busy_reason(), no_depths = tracked->reader.no_depths_reason();
    if (tracked->announced && no_busy == info.no_busy_reason && no_depths == info.no_depths_reason) continue;
    info.no_busy_reason = std::move(no_busy);
    info.no_depths_reason = std::move(no_depths);
    tracked->announced = true;
    batch_.queues.push_back(info);
  }
}

void Collector::withhold_doubtful() {
  const auto info_of = [this](std::uint32_t queue) {
    return queues_[queue] ? &queues_[queue]->info : nullptr;
  };
  for (QueueWindow& window : batch_.windows) {
    const QueueInfo* info = info_of(window.queue);
    if (info == nullptr) continue;
    // Work that all passed through unmeasured says nothing about the queue, least of all that it was idle.
    const bool blind = window.submissions > 0 && window.measured == 0 && window.busy == 0 &&
                       window.covered == window.end - window.begin && window.queued + window.runnable == 0;
    if (blind || !info->no_busy_reason.empty()) window.busy = unknown_time;
    if (blind || !info->no_depths_reason.empty())
      window.queued = window.runnable = window.running = unknown_time;
  }

  for (Submission& submission : batch_.submissions) {
    const QueueInfo* info = info_of(submission.queue);
    if (info == nullptr || info->no_depths_reason.empty()) continue;
    submission.eligible = unknown_time;
  }
  const auto placed_by_guess = [](const auto& one) {
    return one && one->info.no_busy_reason.empty() && !one->info.no_depths_reason.empty();
  };
  if (std::none_of(queues_.begin(), queues_.end(), placed_by_guess)) return;
  const auto in_use =
      std::count_if(queues_.begin(), queues_.end(), [](const auto& one) { return one && one->announced; });
  for (Frame& frame : batch_.frames) {
    frame.gpu_begin = frame.gpu_end = frame.external_wait = unknown_time;
    if (in_use > 1) frame.gpu_busy = unknown_time;  // how the queues overlapped is not known
  }
}

void Collector::adapt_period(Nanos time, double stock_used) {
  const auto elapsed = static_cast<double>(time - std::exchange(last_gather_, time));
  const auto longest = static_cast<double>(channel_.measuring.load() ? longest_period : hidden_period);
  const double fitting = stock_used > 0 ? elapsed * stock_per_round / stock_used : longest;
  period_ = static_cast<Nanos>(
      std::clamp<double>(std::min(fitting, 2.0 * static_cast<double>(period_)), shortest_period, longest));
}

Batch Collector::gather(bool exiting) {
  const Nanos time = now();
  batch_ = {.time = time, .dropped = channel_.dropped.exchange(0)};
  for (const auto& tracked : queues_) {
    if (tracked) tracked->reader.begin_round();
  }
  double stock_used = static_cast<double>(channel_.ring.size()) / channel_.ring.capacity();
  const bool all_seen = channel_.ring.drain(
      [this](const Event& event) { std::visit([this](const auto& happened) { take(happened); }, event); });
  if (batch_.dropped > 0) {
    semaphores_.forget_signals();
    frames_.add_untimed_work();
  }
  for (const auto& tracked : queues_) {
    if (!tracked || exiting) continue;
    stock_used =
        std::max(stock_used, tracked->reader.read(timeline_, time, all_seen, channel_.measuring.load()));
  }
  channel_.hurried.store(false);
  // Work that finished since the last round has not been read when exiting, and must not count as waiting.
  timeline_.advance(exiting ? last_gather_ : time, batch_, exiting);
  frames_.advance(batch_, exiting);
  announce_queues();
  withhold_doubtful();
  keep_budget(time);
  adapt_period(time, stock_used);
  return std::move(batch_);
}

}  // namespace ringside
