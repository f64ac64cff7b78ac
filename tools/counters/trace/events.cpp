#include "tools/counters/trace/events.hpp"

#include <event-parse.h>

#include <algorithm>

#include "tools/counters/base/engine_names.hpp"

namespace ringside::counters {
namespace {

using Kind = JobEvent::Kind;

struct Meaning {
  EventFamily family;
  Tracepoint tracepoint;
  Kind kind;
};

constexpr Tracepoint fence_signalled{"dma_fence", "dma_fence_signaled"};
constexpr Meaning meanings[] = {
    {EventFamily::scheduler, {"gpu_scheduler", "drm_sched_job_queue"}, Kind::queued},
    {EventFamily::scheduler, {"gpu_scheduler", "drm_sched_job_add_dep"}, Kind::depends},
    {EventFamily::scheduler, {"gpu_scheduler", "drm_sched_job_unschedulable"}, Kind::blocked},
    {EventFamily::scheduler, {"gpu_scheduler", "drm_sched_job_run"}, Kind::started},
    {EventFamily::scheduler, {"gpu_scheduler", "drm_sched_job_done"}, Kind::done},
    {EventFamily::scheduler, fence_signalled, Kind::signalled},
    {EventFamily::old_scheduler, {"gpu_scheduler", "drm_sched_job"}, Kind::queued},
    {EventFamily::old_scheduler, {"gpu_scheduler", "drm_sched_job_wait_dep"}, Kind::depends},
    {EventFamily::old_scheduler, {"gpu_scheduler", "drm_run_job"}, Kind::started},
    {EventFamily::old_scheduler, {"gpu_scheduler", "drm_sched_process_job"}, Kind::done},
    {EventFamily::old_scheduler, fence_signalled, Kind::signalled},
    {EventFamily::amdgpu, {"amdgpu", "amdgpu_cs_ioctl"}, Kind::queued},
    {EventFamily::amdgpu, {"amdgpu", "amdgpu_sched_run_job"}, Kind::started},
    {EventFamily::amdgpu, fence_signalled, Kind::signalled},
    {EventFamily::i915, {"i915", "i915_request_add"}, Kind::queued},
    {EventFamily::i915, {"i915", "i915_request_submit"}, Kind::ready},
    {EventFamily::i915, {"i915", "i915_request_in"}, Kind::started},
    {EventFamily::i915, {"i915", "i915_request_out"}, Kind::preempted},
    {EventFamily::i915, {"i915", "i915_request_retire"}, Kind::done},
    {EventFamily::i915, fence_signalled, Kind::signalled},
};

// dma_fence's events keep only 32 bits of each.
std::uint64_t fence_key(std::uint64_t context, std::uint64_t seqno) {
  return context << 32 | (seqno & UINT32_MAX);
}

}  // namespace

std::vector<Tracepoint> tracepoints_of(EventFamily family) {
  std::vector<Tracepoint> tracepoints;
  for (const Meaning& meaning : meanings) {
    if (meaning.family == family) tracepoints.push_back(meaning.tracepoint);
  }
  return tracepoints;
}

std::uint64_t EventDecoder::Field::number(Bytes record) const {
  std::uint64_t value = 0;
  if (size <= sizeof value && offset + size <= record.size())
    std::memcpy(&value, record.data() + offset, size);
  return value;
}

std::string_view EventDecoder::Field::words(Bytes record) const {
  const std::uint64_t location = number(record);
  const std::size_t begin = location & 0xffff, length = location >> 16 & 0xffff;
  if (begin + length > record.size()) return {};
  const auto* characters = reinterpret_cast<const char*>(record.data()) + begin;
  return {characters, strnlen(characters, length)};
}

EventDecoder::EventDecoder(tep_handle* formats, EventFamily family) : family_(family) {
  for (const Meaning& meaning : meanings) {
    if (meaning.family != family) continue;
    tep_event* event = tep_find_event_by_name(formats, meaning.tracepoint.system, meaning.tracepoint.name);
    if (event == nullptr) continue;
    // The first of these names that the event has.
    const auto field = [event](std::initializer_list<const char*> names) {
      for (const char* name : names) {
        const tep_format_field* found = tep_find_field(event, name);
        if (found == nullptr || found->offset < 0 || found->size < 0) continue;
        return Field{static_cast<std::size_t>(found->offset), static_cast<std::size_t>(found->size)};
      }
      return Field{};
    };
    formats_.push_back({.id = event->id,
                        .kind = meaning.kind,
                        .context = field({"fence_context", "context", "ctx"}),
                        .seqno = field({"fence_seqno", "seqno"}),
                        .fence = field({"fence"}),
                        .entity = field({"entity"}),
                        .number = field({"id"}),
                        .other_context = field({"ctx"}),
                        .other_seqno = field({"seqno"}),
                        .device = field({"dev"}),
                        .ring = field({"name", "timeline"}),
                        .engine_class = field({"class"}),
                        .engine_instance = field({"instance"}),
                        .completed = field({"completed"})});
  }
}

std::optional<Detail> EventDecoder::detail(bool only_seen) const {
  const auto has = [&](Kind kind) {
    return std::any_of(formats_.begin(), formats_.end(), [&](const Format& format) {
      return format.kind == kind && (format.seen || !only_seen);
    });
  };
  const bool ends = has(Kind::done) || (has(Kind::signalled) && family_ != EventFamily::old_scheduler);
  if (!has(Kind::queued) || !ends) return std::nullopt;
  if (family_ == EventFamily::i915) {
    if (!has(Kind::started)) return Detail::in_flight;
    return has(Kind::ready) ? Detail::full : Detail::waiting;
  }
  if (!has(Kind::started)) return std::nullopt;
  return has(Kind::depends) && has(Kind::signalled) ? Detail::full : Detail::waiting;
}

void EventDecoder::name_i915_engine(const Format& format, Bytes record, JobEvent& event) {
  const std::uint64_t engine_class = format.engine_class.number(record);
  ring_ = engine_class < intel_engine_classes.size() ? intel_engine_classes[engine_class].prefix : "other";
  event.ring = ring_ += std::to_string(format.engine_instance.number(record));
  event.device = device_ = "card" + std::to_string(format.device.number(record));
}

std::optional<JobEvent> EventDecoder::decode(Bytes record) {
  if (record.size() < 8) return std::nullopt;
  const int id = load<std::uint16_t>(record.data(), 0);
  const auto found =
      std::find_if(formats_.begin(), formats_.end(), [id](const Format& f) { return f.id == id; });
  if (found == formats_.end()) return std::nullopt;
  Format& format = *found;
  format.seen = true;

  JobEvent event{.kind = format.kind, .stream = format.context.number(record)};
  event.key = fence_key(event.stream, format.seqno.number(record));
  if (event.kind == Kind::signalled) return event;
  if (family_ == EventFamily::i915) {
    if (event.kind == Kind::preempted && format.completed.number(record) != 0) event.kind = Kind::done;
    if (event.kind == Kind::queued) name_i915_engine(format, record, event);
    return event;
  }
  event.ring = format.ring.words(record);
  event.device = format.device.words(record);
  event.other = fence_key(format.other_context.number(record), format.other_seqno.number(record));
  if (family_ == EventFamily::old_scheduler) {
    event.key = event.other_address = format.fence.number(record);
    event.stream = format.entity.number(record);
    event.number = format.number.number(record);
  }
  return event;
}

}  // namespace ringside::counters
