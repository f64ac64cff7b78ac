#include "sampler/sensors/scheduler.hpp"

#include <algorithm>
#include <chrono>
#include <system_error>

#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"
#include "sampler/base/thread.hpp"

namespace ringside {
namespace {

constexpr Nanos blocked_after = 25 * millisecond;
constexpr Nanos unanswered_after = 1500 * millisecond;
// NVML can take seconds to start, and a first record without it would be empty.
constexpr Nanos opening_patience = 5 * second;
// A sensor rests this many times as long as it takes, since its driver may hold a lock that the game needs.
constexpr int rest_factor = 20;
constexpr Nanos longest_rest = 20 * second;

}  // namespace

struct Scheduler::Slot {
  Job job;
  std::uint64_t id = 0;
  SensorStatus status;
  Nanos usual_cost = 0;  // the lesser of the last two, so that being preempted once does not count
  Nanos started = unknown_time, not_before = 0, rest = 0;
  bool finished = false;
  std::vector<SeriesRef> series;  // those that it last gave

  bool running() const { return known(started); }
};

void Scheduler::add(Job job) {
  auto slot = std::make_shared<Slot>();
  slot->status = {.source = job.source, .device = job.group->device, .name = job.sensor.name};
  slot->job = std::move(job);
  const Lock lock(mutex_);
  if (stopped_) return;
  slot->id = ++added_;
  slots_.push_back(std::move(slot));
  // The source that adds it may have been left behind by its round.
  if (!std::exchange(in_round_, round_began_ > 0)) wake_.notify_all();
}

void Scheduler::set_demand(SensorDemand demand) {
  const Lock lock(mutex_);
  if (std::exchange(demand_, demand) != SensorDemand::none || demand == SensorDemand::none) return;
  if (term_ == 0) start_leader();
  wake_.notify_all();
}

void Scheduler::start_leader() {
  try {
    start_thread("sensor", [self = shared_from_this(), term = term_ + 1] { self->lead(term); }).detach();
    ++term_;
    leader_is_in_.reset();
  } catch (const std::system_error& error) {
    log::warn(text("cannot start a thread for the sensors: {}", error.what()));
  }
}

bool Scheduler::run_aside(const std::shared_ptr<Slot>& slot) {
  try {
    start_thread("slow", [self = shared_from_this(), slot] {
      Lock lock(self->mutex_);
      self->run(lock, *slot);
    }).detach();
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

void Scheduler::lead(std::uint64_t term) {
  Lock lock(mutex_);
  while (term == term_ && !stopped_) {
    if (const std::shared_ptr<Slot> slot = in_round_ ? next_due() : nullptr) {
      slot->started = now();
      const bool slow = slot->usual_cost > blocked_after || slot->status.last_cost > 10 * blocked_after;
      if (slow && run_aside(slot)) continue;
      leader_is_in_ = slot;
      run(lock, *slot);
      if (term == term_) leader_is_in_.reset();
      continue;
    }
    if (std::exchange(in_round_, false)) progress_.notify_all();
    const bool paced = period_ > 0 && demand_ != SensorDemand::none;
    const Nanos time = now();
    if (std::exchange(round_wanted_, false) || (paced && time >= round_began_ + period_)) {
      round_spacing_ = period_ > 0 || round_began_ == 0 ? period_ : time - round_began_;
      round_began_ = time;
      cursor_ = 0;
      in_round_ = true;
    } else if (paced) {
      wake_.wait_for(lock, std::chrono::nanoseconds(round_began_ + period_ - time));
    } else {
      wake_.wait(lock);
    }
  }
  if (!stopped_) return;
  // Closing a source can take a while too, so it happens here and not on the caller's thread.
  const auto closing = std::move(slots_);
  lock.unlock();
}

std::shared_ptr<Scheduler::Slot> Scheduler::next_due() {
  while (cursor_ < slots_.size()) {
    Slot& slot = *slots_[cursor_++];
    if (slot.running()) continue;
    if (slot.job.group->removed) {
      withhold(slot, "the GPU has gone");
      slots_.erase(slots_.begin() + static_cast<std::ptrdiff_t>(--cursor_));
    } else if (slot.job.group->suspended && !slot.job.while_suspended) {
      withhold(slot, "the GPU is suspended");
    } else if (!slot.finished && demand_ >= slot.job.sensor.demand && round_began_ >= slot.not_before) {
      return slots_[cursor_ - 1];
    }
  }
  return nullptr;
}

Arbiter::Origin Scheduler::origin_of(const Slot& slot) const {
  return {slot.id, slot.job.rank, now() + 2 * std::max(slot.rest, round_spacing_) + 2 * second};
}

void Scheduler::run(Lock& lock, Slot& slot) {
  const Nanos round = round_began_, started = slot.started;
  lock.unlock();
  Batch batch;
  std::string error;
  try {
    slot.job.sensor.sample(started, batch);
  } catch (const std::exception& failure) {
    error = failure.what();
    log::debug(text("the sensor {} {} stopped: {}", slot.job.source, slot.job.sensor.name, error));
  }
  const Nanos cost = now() - started;
  lock.lock();

  slot.usual_cost = std::min(cost, std::exchange(slot.status.last_cost, cost));
  slot.status.total_cost += cost;
  ++slot.status.reads;
  // A bundle's files cost nothing to its GPU, and none of its steps may be skipped.
  const Nanos back_off =
      host_->bundle_steps() > 0 ? 0 : std::min(rest_factor * slot.usual_cost, longest_rest);
  slot.rest = std::max(slot.job.sensor.shortest_period, back_off);
  slot.not_before = round + (slot.usual_cost > millisecond ? slot.rest : slot.job.sensor.shortest_period);
  slot.started = unknown_time;
  slot.finished = slot.job.once || !error.empty();
  if (!batch.readings.empty()) slot.series.clear();
  for (const Reading& reading : batch.readings) {
    if (!slot.job.once) slot.series.push_back(reading.series);
  }
  arbiter_.offer(origin_of(slot), batch);
  if (!error.empty()) withhold(slot, error.c_str());
  slot.status.error = std::move(error);
  if (&slot != leader_is_in_.get()) progress_.notify_all();
}

// Replaces a sensor's last values with the reason why no more are coming.
void Scheduler::withhold(Slot& slot, const char* reason) {
  Batch batch;
  for (SeriesRef& series : slot.series) batch.readings.push_back({std::move(series), now(), {}, reason});
  slot.series.clear();
  arbiter_.offer({slot.id, slot.job.rank, 0}, batch);
  arbiter_.withdraw_clients(slot.id);
}

void Scheduler::watch() {
  const Nanos time = now();
  if (leader_is_in_ && time - leader_is_in_->started > blocked_after) start_leader();
  for (const auto& slot : slots_) {
    if (slot->running() && time - slot->started > unanswered_after)
      withhold(*slot, "the sensor is not answering");
  }
}

void Scheduler::collect(Batch& out) {
  const Lock lock(mutex_);
  watch();
  // A round is taken whole, so that a better source later in it can still displace an earlier one.
  if (!in_round_ || now() - round_began_ > blocked_after) arbiter_.take(now(), out);
}

void Scheduler::refresh(Nanos patience, Batch& out) {
  Lock lock(mutex_);
  const Nanos began = now();
  round_wanted_ = true;
  wake_.notify_all();
  const auto awaited = [&](const std::shared_ptr<Slot>& slot) {
    const Nanos limit = slot->job.once ? std::max(patience, opening_patience) : patience;
    return slot->running() && slot->started >= began && slot->status.last_cost < limit &&
           now() - slot->started < limit;
  };
  while (term_ > 0 && (round_wanted_ || in_round_ || std::any_of(slots_.begin(), slots_.end(), awaited))) {
    progress_.wait_for(lock, std::chrono::nanoseconds(blocked_after / 2));
    watch();
  }
  arbiter_.take(now(), out);
}

std::vector<SensorStatus> Scheduler::status() {
  const Lock lock(mutex_);
  std::vector<SensorStatus> all;
  for (const auto& slot : slots_) {
    all.push_back(slot->status);
    all.back().blocked = slot->running() && now() - slot->started > blocked_after;
  }
  return all;
}

void Scheduler::stop() {
  const Lock lock(mutex_);
  stopped_ = true;
  wake_.notify_all();
}

}  // namespace ringside
