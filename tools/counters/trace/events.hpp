#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sampler/base/clock.hpp"
#include "tools/counters/base/bytes.hpp"

struct tep_handle;

namespace ringside::counters {

// The sets of tracepoints from which depths can be derived, the best first.
enum class EventFamily { scheduler, old_scheduler, amdgpu, i915 };

// How far a kernel's events tell the three states apart.
enum class Detail {
  in_flight,  // not at all
  waiting,    // queued and runnable are one
  full,
};

// A tracepoint, in terms that are the same for every family.
struct JobEvent {
  enum class Kind : std::uint8_t {
    queued,
    depends,  // on `other`, which may have signalled long ago
    blocked,  // by `other`
    ready,
    started,
    preempted,
    done,
    signalled,  // `key` is any fence, which may be a job's
  };
  Kind kind = Kind::queued;
  std::uint64_t key = 0;     // the job's fence: its context and sequence number, or its address
  std::uint64_t stream = 0;  // its context or scheduler entity
  std::uint64_t other = 0, other_address = 0;
  std::uint64_t number = 0;  // before Linux 6.17, what names a job within its ring
  std::string_view device, ring;
};

struct Tracepoint {
  const char *system, *name;
};

// Those that a family uses, whether or not a kernel has them.
std::vector<Tracepoint> tracepoints_of(EventFamily family);

// Decodes the records of one family by the formats in `formats`.
class EventDecoder {
 public:
  EventDecoder(tep_handle* formats, EventFamily family);

  EventFamily family() const { return family_; }

  // The event's text lasts as long as the record, and until the next call. Nothing for another tracepoint.
  std::optional<JobEvent> decode(Bytes record);

  // What can be derived from the tracepoints that have a format, or from those decoded so far. Nothing if
  // they are too few.
  std::optional<Detail> possible_detail() const { return detail(false); }
  std::optional<Detail> seen_detail() const { return detail(true); }

 private:
  struct Field {
    std::size_t offset = 0, size = 0;
    std::uint64_t number(Bytes record) const;
    std::string_view words(Bytes record) const;
  };
  struct Format {
    int id = 0;
    JobEvent::Kind kind{};
    bool seen = false;
    Field context, seqno, fence, entity, number, other_context, other_seqno, device, ring, engine_class,
        engine_instance, completed;
  };

  std::optional<Detail> detail(bool only_seen) const;
  void name_i915_engine(const Format& format, Bytes record, JobEvent& event);

  EventFamily family_;
  std::vector<Format> formats_;
  std::string device_, ring_;
};

}  // namespace ringside::counters
