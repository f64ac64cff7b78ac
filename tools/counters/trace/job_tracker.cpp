#include "tools/counters/trace/job_tracker.hpp"

#include <algorithm>

namespace ringside::counters {
namespace {

using Kind = JobEvent::Kind;

// The kernel resets a GPU whose job takes this long, so an older one has ended unseen.
constexpr Nanos longest_job = 10 * second;
constexpr Nanos not_yet = INT64_MAX;
constexpr std::size_t most_rings = 128, most_schedulers = 1 << 16, most_jobs = 1 << 16,
                      most_dependencies = 256;

std::uint64_t scheduler_of(const JobEvent& event) {
  const std::hash<std::string_view> hash;
  return hash(event.ring) * 31 + hash(event.device);
}

}  // namespace

JobTracker::JobTracker(EventFamily family, Detail detail, Filter wanted)
    : family_(family), detail_(detail), wanted_(std::move(wanted)) {}

std::optional<std::uint32_t> JobTracker::queue_of(const JobEvent& event, std::uint64_t scheduler) {
  if (const auto found = queues_.find(scheduler); found != queues_.end()) return found->second;
  if (queues_.size() == most_schedulers) queues_.clear();
  std::optional<std::uint32_t>& queue = queues_[scheduler];
  if (wanted_ && !wanted_(event.device, event.ring)) return queue;
  const Ring ring =
      (family_ == EventFamily::i915 ? ring_of_i915_engine : ring_of_scheduler)(event.device, event.ring);
  const auto index =
      static_cast<std::uint32_t>(std::find(rings_.begin(), rings_.end(), ring) - rings_.begin());
  if (index == most_rings) return queue;
  if (index == rings_.size()) {
    rings_.push_back(ring);
    timeline_.add_queue(index, advanced_);
  }
  return queue = index;
}

JobTracker::Job* JobTracker::find(std::uint64_t key) {
  const auto found = jobs_.find(key);
  return found == jobs_.end() ? nullptr : &found->second;
}

JobTracker::Job* JobTracker::submit(Nanos time, const JobEvent& event, std::uint64_t frame) {
  // Its address has been reused, so the earlier job ended unseen.
  retire(event.key, unknown_time);
  const std::uint64_t scheduler = scheduler_of(event);
  const auto queue = queue_of(event, scheduler);
  if (!queue || jobs_.size() == most_jobs) return nullptr;
  Job& job = jobs_[event.key] = {
      .ticket =
          timeline_.submit({.stream = event.stream, .queue = *queue, .frame = frame, .submitted = time}),
      .stream = event.stream,
      .scheduler = scheduler,
      .number = event.number,
      .queue = *queue,
      .queued = time};
  streams_[event.stream].push_back(event.key);
  if (family_ == EventFamily::old_scheduler) keys_[scheduler + event.number] = event.key;
  if (detail_ == Detail::in_flight) start(time, event.key, job);
  return &job;
}

void JobTracker::depend(const JobEvent& event) {
  std::uint64_t key = event.key;
  if (family_ == EventFamily::old_scheduler) {
    const auto found = keys_.find(scheduler_of(event) + event.number);
    if (found == keys_.end()) return;
    key = found->second;
  }
  Job* job = find(key);
  if (job == nullptr || job->dependencies.size() == most_dependencies) return;
  // The old event comes as the scheduler begins to wait, so a job that stays behind it is held by it.
  const bool was_pending = event.kind == Kind::blocked || family_ == EventFamily::old_scheduler;
  if (was_pending) {
    for (Dependency& earlier : job->dependencies) earlier.was_pending = false;
  }
  job->dependencies.push_back({event.other, event.other_address, was_pending});
}

// No event marks a job becoming runnable, so this is when the last of its dependencies was met.
Nanos JobTracker::eligible_time(const Job& job) {
  Nanos eligible = job.queued;
  for (const Dependency& dependency : job.dependencies) {
    const std::uint64_t key = dependency.address != 0 ? dependency.address : dependency.fence;
    const Job* unfinished = find(key);
    const FenceHistory::Entry run = history_.find(key);
    const bool has_run = known(run.scheduled) && (unfinished == nullptr || unfinished->started);
    // The scheduler ignores a job of the same entity, and needs one on the same ring only to have started.
    if (unfinished != nullptr ? unfinished->stream == job.stream : has_run && run.stream == job.stream)
      continue;
    const Nanos met =
        has_run && run.scheduler == job.scheduler ? run.scheduled : history_.find(dependency.fence).signalled;
    if (!known(met) && !job.started && (unfinished != nullptr || dependency.was_pending)) return not_yet;
    eligible = std::max(eligible, met);
  }
  return eligible;
}

void JobTracker::start(Nanos time, std::uint64_t key, Job& job) {
  if (std::exchange(job.started, true)) return;
  if (family_ != EventFamily::i915) {
    timeline_.ready(job.ticket, eligible_time(job));
    FenceHistory::Entry& entry = history_.note(key);
    entry = {key, unknown_time, time, job.stream, job.scheduler};
  } else if (!job.ready) {
    timeline_.ready(job.ticket, time);
  }
  timeline_.start(job.ticket, time);
}

// The rest of the job is runnable again, which the timeline takes as a new one.
void JobTracker::preempt(Nanos time, Job& job) {
  if (!std::exchange(job.started, false)) return;
  timeline_.finish(job.ticket, time);
  job.ready = true;
  job.ticket = timeline_.submit({.stream = ~++resumed_, .queue = job.queue, .submitted = time});
}

void JobTracker::retire(std::uint64_t key, Nanos finished) {
  const auto found = jobs_.find(key);
  if (found == jobs_.end()) return;
  const Job& job = found->second;
  if (job.started && known(finished)) {
    timeline_.finish(job.ticket, finished);
  } else {
    timeline_.ready(job.ticket, job.queued);  // or it would hold back the jobs behind it
    timeline_.abandon(job.ticket);
  }
  std::deque<std::uint64_t>& stream = streams_[job.stream];
  stream.erase(std::find(stream.begin(), stream.end(), key));
  if (family_ == EventFamily::old_scheduler) keys_.erase(job.scheduler + job.number);
  jobs_.erase(found);
}

// A stream's jobs end in order. i915 reports several at once; elsewhere the earlier ones' events were lost.
void JobTracker::finish(Nanos time, std::uint64_t key) {
  const Job* job = find(key);
  if (job == nullptr) return;
  const std::deque<std::uint64_t>& stream = streams_[job->stream];
  while (stream.front() != key) retire(stream.front(), family_ == EventFamily::i915 ? time : unknown_time);
  retire(key, time);
}

void JobTracker::add(Nanos time, const JobEvent& event) {
  if (time < blind_until_) return;
  switch (event.kind) {
    case Kind::queued:
      submit(time, event, 0);
      break;
    case Kind::depends:
    case Kind::blocked:
      depend(event);
      break;
    case Kind::ready:
      if (Job* job = find(event.key); job != nullptr && !std::exchange(job->ready, true)) {
        timeline_.ready(job->ticket, time);
      }
      break;
    case Kind::started:
    case Kind::preempted: {
      Job* job = find(event.key);
      if (family_ != EventFamily::i915) {
        if (job == nullptr || job->number != event.number) job = submit(time, event, never_queued);
        if (job != nullptr) start(time, event.key, *job);
      } else if (job != nullptr) {
        // Of the requests of a context that enter or leave the engine together, only the last has an event.
        for (const std::uint64_t key : streams_[job->stream]) {
          event.kind == Kind::started ? start(time, key, jobs_[key]) : preempt(time, jobs_[key]);
          if (key == event.key) break;
        }
      }
      break;
    }
    case Kind::signalled:
      history_.note(event.key).signalled = time;
      [[fallthrough]];
    case Kind::done:
      finish(time, event.key);
  }
}

void JobTracker::lose(Nanos from, Nanos until) {
  for (const auto& [id, stream] : streams_) {
    while (!stream.empty()) retire(stream.front(), from);
  }
  blind_until_ = std::max(blind_until_, until);
  timeline_.set_measuring(false, from);
  timeline_.set_measuring(true, blind_until_);
}

void JobTracker::advance(Nanos time, Batch& out, bool last) {
  for (const auto& [id, stream] : streams_) {
    while (!stream.empty() && time - jobs_[stream.front()].queued > longest_job) {
      retire(stream.front(), unknown_time);
    }
  }
  std::erase_if(streams_, [](const auto& entry) { return entry.second.empty(); });
  // A window may close on a job that is still waiting, and then counts it as it stands.
  for (const auto& [key, job] : jobs_) {
    if (job.started || job.ready) continue;
    timeline_.ready(job.ticket, family_ == EventFamily::i915 ? not_yet : eligible_time(job));
  }
  advanced_ = std::max(advanced_, time);
  timeline_.advance(time, out, last);
}

}  // namespace ringside::counters
