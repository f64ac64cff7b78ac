#pragma once

#include <deque>
#include <functional>
#include <unordered_map>

#include "sampler/timeline.hpp"
#include "tools/counters/trace/events.hpp"
#include "tools/counters/trace/fence_history.hpp"
#include "tools/counters/trace/rings.hpp"

namespace ringside::counters {

// Follows the kernel's jobs and feeds them to a Timeline, in which each ring is a queue.
class JobTracker {
 public:
  // Submission::frame of a job that the kernel ran without a queue event.
  static constexpr std::uint64_t never_queued = 1;
  using Filter = std::function<bool(std::string_view device, std::string_view ring)>;

  // Only rings that pass `wanted` are followed, if it is given.
  JobTracker(EventFamily family, Detail detail, Filter wanted = {});

  void count_from(Nanos time) { advanced_ = time; }  // before the first event

  void add(Nanos time, const JobEvent& event);  // in order of time
  void lose(Nanos from, Nanos until);           // events are missing in between, and any others are ignored
  void advance(Nanos time, Batch& out, bool last = false);

  const std::vector<Ring>& rings() const { return rings_; }  // by queue

 private:
  struct Dependency {
    std::uint64_t fence = 0, address = 0;
    bool was_pending = false;  // the kernel said so
  };
  struct Job {
    Timeline::Ticket ticket;
    std::uint64_t stream = 0, scheduler = 0, number = 0;
    std::uint32_t queue = 0;
    Nanos queued = 0;
    bool ready = false, started = false;
    std::vector<Dependency> dependencies;
  };

  std::optional<std::uint32_t> queue_of(const JobEvent& event, std::uint64_t scheduler);
  Job* find(std::uint64_t key);
  Job* submit(Nanos time, const JobEvent& event, std::uint64_t frame);
  void depend(const JobEvent& event);
  Nanos eligible_time(const Job& job);
  void start(Nanos time, std::uint64_t key, Job& job);
  void preempt(Nanos time, Job& job);
  void finish(Nanos time, std::uint64_t key);
  void retire(std::uint64_t key, Nanos finished);

  EventFamily family_;
  Detail detail_;
  Filter wanted_;
  Timeline timeline_{{.serial = false}};
  Nanos advanced_ = 0, blind_until_ = 0;
  std::vector<Ring> rings_;
  std::unordered_map<std::uint64_t, std::optional<std::uint32_t>> queues_;  // by scheduler
  std::unordered_map<std::uint64_t, Job> jobs_;                             // by key
  std::unordered_map<std::uint64_t, std::uint64_t> keys_;                   // by scheduler and number
  std::unordered_map<std::uint64_t, std::deque<std::uint64_t>> streams_;    // their jobs' keys, in order
  FenceHistory history_;
  std::uint64_t resumed_ = 0;
};

}  // namespace ringside::counters
