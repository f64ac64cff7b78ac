#include "tools/counters/trace/importer.hpp"

#include <algorithm>
#include <stdexcept>

#include "sampler/base/text.hpp"
#include "tools/counters/trace/depth_readings.hpp"
#include "tools/counters/trace/job_tracker.hpp"
#include "tools/counters/trace/libraries.hpp"

namespace ringside::counters {
namespace {

constexpr Nanos step = 100 * millisecond, longest_trace = 24 * 3600 * second;

// A trace with all its buffers, open for one pass.
class TraceFile {
 public:
  using Visit = std::function<void(const tep_record&)>;

  explicit TraceFile(const std::string& path) {
    tracecmd_set_loglevel(TEP_LOG_NONE);
    tep_set_loglevel(TEP_LOG_NONE);
    buffers_.push_back(tracecmd_open(path.c_str(), TRACECMD_FL_LOAD_NO_PLUGINS));
    if (buffers_[0] == nullptr) throw std::runtime_error("the trace is damaged or cut off. Record it again.");
    for (int i = 0; i < tracecmd_buffer_instances(buffers_[0]); ++i) {
      if (tracecmd_input* buffer = tracecmd_buffer_instance_handle(buffers_[0], i))
        buffers_.push_back(buffer);
    }
  }
  ~TraceFile() { std::for_each(buffers_.rbegin(), buffers_.rend(), tracecmd_close); }

  tep_handle* formats() const { return tracecmd_get_tep(buffers_[0]); }

  // No exception may cross the library.
  void for_each(const Visit& visit) {
    struct Pass {
      const Visit& visit;
      std::exception_ptr failure;
    } pass{visit};
    const auto call = [](tracecmd_input*, tep_record* record, int, void* data) {
      auto& own = *static_cast<Pass*>(data);
      try {
        own.visit(*record);
      } catch (...) {
        own.failure = std::current_exception();
      }
      return own.failure ? -1 : 0;
    };
    tracecmd_iterate_events_multi(buffers_.data(), static_cast<int>(buffers_.size()), call, &pass);
    if (pass.failure) std::rethrow_exception(pass.failure);
  }

 private:
  std::vector<tracecmd_input*> buffers_;
};

Bytes bytes_in(const tep_record& record) {
  return {static_cast<const std::uint8_t*>(record.data), static_cast<std::size_t>(std::max(record.size, 0))};
}

struct Gap {
  Nanos from, until;
};

// The jobs that one family of events tells of.
struct Jobs {
  Detail detail = Detail::full;
  std::vector<Ring> rings;
  std::vector<Submission> finished;
  std::vector<Gap> gaps;
};

// A file has the formats of events that were not recorded too, so this goes by the records.
std::vector<EventDecoder> recorded_families(const std::string& path) {
  TraceFile file(path);
  if (tep_is_file_bigendian(file.formats())) throw std::runtime_error("big-endian traces are not supported.");
  std::vector<EventDecoder> decoders;
  for (const EventFamily family :
       {EventFamily::scheduler, EventFamily::old_scheduler, EventFamily::amdgpu, EventFamily::i915}) {
    decoders.emplace_back(file.formats(), family);
  }
  file.for_each([&](const tep_record& record) {
    for (EventDecoder& decoder : decoders) decoder.decode(bytes_in(record));
  });
  std::erase_if(decoders, [](const EventDecoder& decoder) { return !decoder.seen_detail(); });
  // amdgpu's events repeat the scheduler's.
  if (decoders.size() > 1 && decoders[1].family() == EventFamily::amdgpu)
    decoders.erase(decoders.begin() + 1);
  return decoders;
}

Jobs follow_jobs(const std::string& path, EventDecoder& decoder) {
  Jobs jobs{decoder.seen_detail().value_or(Detail::in_flight)};
  JobTracker tracker(decoder.family(), jobs.detail);
  Batch batch;
  Nanos first = unknown_time, latest = 0, advanced = 0;
  std::map<int, Nanos> latest_on_cpu;
  TraceFile(path).for_each([&](const tep_record& record) {
    const auto time = std::max(latest, static_cast<Nanos>(std::min<std::uint64_t>(record.ts, INT64_MAX / 2)));
    if (!known(first)) tracker.count_from(first = advanced = time);
    if (time - first > longest_trace)
      throw std::runtime_error("the trace spans over 24 hours, or is damaged.");
    // A CPU's first record follows whatever was overwritten, which only makes the trace begin later.
    if (const auto before = latest_on_cpu.find(record.cpu);
        record.missed_events != 0 && before != latest_on_cpu.end()) {
      tracker.lose(before->second, time);
      jobs.gaps.push_back({before->second, time});
    }
    latest_on_cpu[record.cpu] = latest = time;
    if (const auto event = decoder.decode(bytes_in(record))) tracker.add(time, *event);
    if (time - advanced < step) return;
    tracker.advance(advanced = time, batch);
    batch.windows.clear();
  });
  tracker.advance(latest, batch, true);
  jobs.rings = tracker.rings();
  jobs.finished = std::move(batch.submissions);
  std::erase_if(jobs.finished, [](const Submission& job) { return !known(job.finished); });
  return jobs;
}

// A trace has ragged ends: its CPUs' buffers begin at different times. It counts from the first job that was
// seen whole to the last.
Gap whole_span(const std::vector<Submission>& jobs) {
  Gap span{INT64_MAX, 0};
  for (const Submission& job : jobs) {
    if (job.frame == JobTracker::never_queued) continue;
    span = {std::min(span.from, job.submitted), std::max(span.until, job.finished)};
  }
  return span;
}

void declare_rings(const Jobs& jobs, std::uint32_t first_queue, Batch& batch) {
  for (const Ring& ring : jobs.rings) {
    const auto count = [&](auto matches) {
      return std::count_if(jobs.rings.begin(), jobs.rings.end(), matches);
    };
    const bool alone = count([&](const Ring& other) { return other.engine_class == ring.engine_class; }) == 1;
    const bool one_device = count([&](const Ring& other) { return other.device != ring.device; }) == 0;
    QueueInfo queue{first_queue++, alone ? ring.engine_class : ring.full_name()};
    if (!one_device) queue.name += " on " + ring.device;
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

void give(Jobs& jobs, Gap span, std::uint32_t first_queue, Import& import) {
  std::sort(jobs.finished.begin(), jobs.finished.end(),
            [](auto& a, auto& b) { return a.submitted < b.submitted; });
  Batch batch;
  declare_rings(jobs, first_queue, batch);
  Timeline timeline({.serial = false});
  for (std::uint32_t ring = 0; ring < jobs.rings.size(); ++ring) timeline.add_queue(ring, span.from);
  for (const Gap& gap : jobs.gaps) {
    timeline.set_measuring(false, gap.from);
    timeline.set_measuring(true, gap.until);
  }

  std::vector<RingTime> spent(jobs.rings.size());
  std::uint64_t stream = 0;  // each job has its own, since their order has been allowed for
  auto job = jobs.finished.begin();
  for (Nanos time = span.from; time < span.until;) {
    batch.time = time = std::min(time + step, span.until);
    for (; job != jobs.finished.end() && job->submitted < time; ++job) {
      if (job->finished <= span.from) continue;
      const auto ticket =
          timeline.submit({.stream = ++stream, .queue = job->queue, .submitted = job->submitted});
      timeline.ready(ticket, job->eligible);
      timeline.start(ticket, job->started);
      timeline.finish(ticket, job->finished);
    }
    timeline.advance(time, batch, time == span.until);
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
    if (time == span.until) DepthReadings(jobs.detail, {}).append(time, jobs.rings, spent, batch);
    import.add(batch);
    batch = {};
  }
}

void read_trace(Input& input, Import& import) {
  const std::string& path = input.plain_path();
  if (path.empty())
    throw std::runtime_error("a trace cannot be read from a pipe or compressed. Unpack it to a file.");
  std::uint32_t queues = 0;
  for (EventDecoder& decoder : recorded_families(path)) {
    Jobs jobs = follow_jobs(path, decoder);
    const Gap span = whole_span(jobs.finished);
    if (span.from >= span.until) continue;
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
