#include "tools/counters/trace/importer.hpp"

#include <algorithm>
#include <stdexcept>

#include "sampler/base/text.hpp"
#include "tools/counters/trace/depth_readings.hpp"
#include "tools/counters/trace/job_tracker.hpp"
#include "tools/counters/trace/recorded_jobs.hpp"

namespace ringside::counters {
namespace {

constexpr Nanos step = 100 * millisecond;

// A trace has ragged ends: its CPUs' buffers begin at different times. It counts from the first job that was
// seen whole to the last.
Span whole_span(const std::vector<Submission>& jobs) {
  Span span{INT64_MAX, 0};
  for (const Submission& job : jobs) {
    if (job.frame == JobTracker::never_queued) continue;
    span = {std::min(span.begin, job.submitted), std::max(span.end, job.finished)};
  }
  return span;
}

// The only ring of its class goes by the class's name.
void shorten_names(std::vector<Ring>& rings) {
  for (Ring& ring : rings) {
    const auto is_alike = [&](const Ring& other) {
      return other.engine_class == ring.engine_class && other.device == ring.device;
    };
    if (std::count_if(rings.begin(), rings.end(), is_alike) == 1) ring.member.clear();
  }
}

void declare_rings(const Jobs& jobs, std::uint32_t first_queue, Batch& batch) {
  for (const Ring& ring : jobs.rings) {
    QueueInfo queue{first_queue++, ring.full_name()};
    const auto is_elsewhere = [&](const Ring& other) { return other.device != ring.device; };
    if (std::any_of(jobs.rings.begin(), jobs.rings.end(), is_elsewhere)) queue.name += " on " + ring.device;
    if (jobs.detail == Detail::in_flight) queue.no_busy_reason = "the trace does not say when jobs start";
    if (jobs.detail != Detail::full)
      queue.no_depths_reason = "the trace tells only the sum given under Engines";
    batch.queues.push_back(std::move(queue));
  }
}

void withhold_unknowns(Detail detail, QueueWindow& window) {
  if (detail != Detail::full) window.queued = window.runnable = unknown_time;
  if (detail == Detail::in_flight) window.running = window.busy = unknown_time;
}

void give(Jobs& jobs, Span span, std::uint32_t first_queue, Import& import) {
  std::sort(jobs.finished.begin(), jobs.finished.end(),
            [](auto& a, auto& b) { return a.submitted < b.submitted; });
  Batch batch;
  shorten_names(jobs.rings);
  declare_rings(jobs, first_queue, batch);
  Timeline timeline({.serial = false});
  for (std::uint32_t ring = 0; ring < jobs.rings.size(); ++ring) timeline.add_queue(ring, span.begin);
  for (const Span& gap : jobs.gaps) {
    timeline.set_measuring(false, gap.begin);
    timeline.set_measuring(true, gap.end);
  }

  std::vector<RingTime> spent(jobs.rings.size());
  std::uint64_t stream = 0;  // each job has its own, since their order has been allowed for
  auto job = jobs.finished.begin();
  for (Nanos time = span.begin; time < span.end;) {
    batch.time = time = std::min(time + step, span.end);
    for (; job != jobs.finished.end() && job->submitted < time; ++job) {
      if (job->finished <= span.begin) continue;
      const auto ticket =
          timeline.submit({.stream = ++stream, .queue = job->queue, .submitted = job->submitted});
      timeline.ready(ticket, job->eligible);
      timeline.start(ticket, job->started);
      timeline.finish(ticket, job->finished);
    }
    timeline.advance(time, batch, time == span.end);
    for (QueueWindow& window : batch.windows) {
      spent[window.queue].add(window);
      window.queue += first_queue;
      withhold_unknowns(jobs.detail, window);
    }
    for (Submission& submission : batch.submissions) {
      submission.queue += first_queue;
      if (jobs.detail != Detail::full) submission.eligible = unknown_time;
      if (jobs.detail == Detail::in_flight) submission.started = unknown_time;
    }
    if (time == span.end) DepthReadings(jobs.detail, {}).append(time, jobs.rings, spent, batch);
    import.add(batch);
    batch = {};
  }
}

void read_trace(Input& input, Import& import) {
  const std::string& path = input.plain_path();
  if (path.empty())
    throw std::runtime_error("a trace cannot be read from a pipe or compressed. Unpack it to a file.");
  std::uint32_t queues = 0;
  for (Jobs& jobs : recorded_jobs(path)) {
    const Span span = whole_span(jobs.finished);
    if (span.begin >= span.end) continue;
    give(jobs, span, queues, import);
    queues += jobs.rings.size();
    if (!jobs.gaps.empty())
      import.info.notes.emplace_back("The kernel lost events. Those stretches are left out.");
  }
  if (queues == 0) {
    throw std::runtime_error(
        "it has no GPU job from queue to finish. Record with: trace-cmd record "
        "-e gpu_scheduler -e dma_fence_signaled (for i915: -e 'i915_request_*')");
  }
  import.info.notes.emplace_back("The queues are the GPU's rings, with the jobs of every process.");
}

}  // namespace

Importer trace_importer() {
  return {"trace-cmd trace",
          [](std::string_view head) {
            return head.starts_with(
                "\x17\x08"
                "Dtracing");
          },
          read_trace};
}

}  // namespace ringside::counters
