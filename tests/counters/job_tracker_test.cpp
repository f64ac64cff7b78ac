#include "tools/counters/trace/job_tracker.hpp"

#include <doctest/doctest.h>

#include "tools/counters/trace/depth_readings.hpp"

namespace ringside::test {
namespace {

using namespace counters;
using Kind = JobEvent::Kind;
using Times = std::array<Nanos, 4>;  // queued, runnable, running and busy, in milliseconds

constexpr std::uint64_t fence(std::uint64_t context, std::uint64_t seqno) { return context << 32 | seqno; }

struct Trace {
  explicit Trace(EventFamily family = EventFamily::scheduler) : tracker(family, Detail::full) {}

  Trace& at(Nanos milliseconds, Kind kind, std::uint64_t key, std::string_view ring = "gfx") {
    return add(milliseconds, {.kind = kind, .key = key, .stream = key >> 32, .ring = ring});
  }
  Trace& waits(std::uint64_t key, std::uint64_t other, Kind kind = Kind::depends) {
    return add(latest, {.kind = kind, .key = key, .other = other});
  }
  Trace& add(Nanos milliseconds, const JobEvent& event) {
    tracker.add((latest = milliseconds) * millisecond, event);
    return *this;
  }

  // Advances in steps, as the service does.
  Trace& until(Nanos milliseconds) {
    for (; latest < milliseconds; latest += 100) tracker.advance(latest * millisecond, batch);
    return *this;
  }
  Times times(Nanos end, std::uint32_t ring = 0) {
    tracker.advance(end * millisecond, batch, true);
    for (const QueueWindow& window : batch.windows) {
      if (window.queue == ring) sum.add(window);
    }
    return {sum.queued / millisecond, sum.runnable / millisecond, sum.running / millisecond,
            sum.busy / millisecond};
  }

  JobTracker tracker;
  Batch batch;
  RingTime sum;
  Nanos latest = 0;
};

constexpr std::uint64_t a = fence(11, 1), a2 = fence(11, 2), b = fence(21, 1), outside = fence(90, 1);

TEST_CASE("a job on the same ring need only have started, and one on another must have finished") {
  for (const bool same_ring : {true, false}) {
    const char* other_ring = same_ring ? "gfx" : "sdma0";
    Trace trace;
    trace.at(0, Kind::queued, b)
        .waits(b, a)
        .at(0, Kind::queued, a, other_ring)
        .at(2, Kind::started, a, other_ring);
    trace.at(5, Kind::signalled, a).at(5, Kind::done, a).at(9, Kind::started, b).at(10, Kind::done, b);
    CHECK(trace.times(20) == (same_ring ? Times{2, 2 + 7, 3 + 1, 4} : Times{5, 4, 1, 1}));
  }
}

TEST_CASE("a dependency on the same entity is ignored, but a job cannot pass the one before it") {
  Trace trace;
  trace.at(0, Kind::queued, a)
      .waits(a, outside)
      .at(1, Kind::queued, a2)
      .waits(a2, a)
      .at(4, Kind::signalled, outside);
  trace.at(6, Kind::started, a).at(7, Kind::started, a2).at(8, Kind::done, a).at(9, Kind::done, a2);
  CHECK(trace.times(20) == Times{4 + 3, 2 + 3, 2 + 2, 3});
}

TEST_CASE("a job that waits for seconds is queued if the kernel says it is held, and runnable if not") {
  for (const Kind kind : {Kind::blocked, Kind::depends}) {
    Trace trace;
    trace.at(0, Kind::queued, a).waits(a, outside, kind).until(2000);
    CHECK(trace.times(2000) == (kind == Kind::blocked ? Times{2000, 0, 0, 0} : Times{0, 2000, 0, 0}));
  }
}

TEST_CASE("a kernel job without a queue event still runs") {
  CHECK(Trace().at(3, Kind::started, a).at(7, Kind::done, a).times(20) == Times{0, 0, 4, 4});
}

TEST_CASE("a reused fence address ends the job whose completion was missed") {
  constexpr std::uint64_t address = 0xffff888000001000;
  Trace trace(EventFamily::old_scheduler);
  const auto event = [](Kind kind, std::uint64_t entity, std::uint64_t id) {
    return JobEvent{.kind = kind, .key = address, .stream = entity, .number = id, .ring = "gfx"};
  };
  trace.add(0, event(Kind::queued, 1, 100)).add(1, event(Kind::started, 1, 100));
  trace.add(50, event(Kind::queued, 2, 101))
      .add(52, event(Kind::started, 2, 101))
      .add(55, event(Kind::done, 0, 0));
  CHECK(trace.times(90) == Times{0, 2, 3, 3});
}

TEST_CASE("a killed job holds up nothing, and one that never ends is given up") {
  Trace killed;
  killed.at(0, Kind::queued, a).waits(a, outside, Kind::blocked).until(100).at(100, Kind::signalled, a);
  CHECK(killed.at(110, Kind::queued, a2).at(112, Kind::started, a2).at(115, Kind::done, a2).times(200) ==
        Times{0, 2, 3, 3});
  CHECK(Trace().at(0, Kind::queued, a).at(0, Kind::started, a).until(60'000).times(60'000)[2] <= 10'100);
}

TEST_CASE("time in which events were lost counts for nothing") {
  Trace trace;
  trace.at(0, Kind::queued, a).at(0, Kind::started, a).tracker.lose(10 * millisecond, 60 * millisecond);
  trace.at(30, Kind::queued, b).at(70, Kind::done, a).at(80, Kind::queued, a2).at(81, Kind::started, a2);
  CHECK(trace.at(86, Kind::done, a2).times(100) == Times{0, 1, 15, 15});
  CHECK(trace.sum.covered == 50 * millisecond);
}

TEST_CASE("i915 reports a context's requests together, and a preempted one is runnable again") {
  Trace trace(EventFamily::i915);
  trace.at(0, Kind::queued, a, "rcs0")
      .at(0, Kind::queued, a2, "rcs0")
      .at(1, Kind::ready, a)
      .at(2, Kind::ready, a2);
  trace.at(3, Kind::started, a2)
      .at(5, Kind::signalled, a)
      .at(6, Kind::preempted, a2)
      .at(16, Kind::started, a2);
  CHECK(trace.at(18, Kind::done, a2).times(50) == Times{1 + 2, 2 + 1 + 10, 2 + 3 + 2, 5});
}

TEST_CASE("rings get the names that other sources give their engines") {
  CHECK(ring_of_scheduler("", "comp_1.2.0").full_name() == "compute/1.2.0");
  CHECK(ring_of_scheduler("", "gfx").full_name() == "render/0");
  CHECK(ring_of_scheduler("", "rcs17") == ring_of_scheduler("", "rcs4"));
  CHECK(ring_of_scheduler("", "vcn_unified_0").full_name() == "vcn_unified_0");
  CHECK(ring_of_i915_engine("", "vcs1").full_name() == "video/1");
  CHECK(ring_of_i915_engine("", "vcs65534").full_name() == "video/balanced");
}

}  // namespace
}  // namespace ringside::test
