// Links: ringside_tools
// Events in any order, as after losses, must leave every window consistent.
#include <cstdlib>

#include "tools/counters/trace/job_tracker.hpp"

using namespace ringside;
using namespace ringside::counters;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0 || size > 4096) return 0;
  JobTracker tracker(static_cast<EventFamily>(data[0] % 4), static_cast<Detail>(data[0] / 4 % 3));
  const auto fence = [](unsigned byte) { return std::uint64_t{byte % 4} << 32 | byte / 4 % 4; };
  Batch batch;
  Nanos time = 0;
  for (const std::uint8_t* at = data + 1; at + 4 <= data + size; at += 4) {
    time += at[1] * millisecond;
    if (at[0] % 10 == 9) {
      tracker.advance(time, batch);
    } else if (at[0] % 10 == 8) {
      tracker.lose(time, time + at[2] * millisecond);
    } else {
      tracker.add(time, {.kind = static_cast<JobEvent::Kind>(at[0] % 10),
                         .key = fence(at[2]),
                         .stream = at[2] / 16 % 3U,
                         .other = fence(at[3]),
                         .number = at[3] / 64U,
                         .ring = at[0] < 128 ? "rcs0" : "sdma1"});
    }
  }
  tracker.advance(time, batch, true);
  for (const QueueWindow& window : batch.windows) {
    const bool is_sound = window.queued >= 0 && window.runnable >= 0 && window.busy <= window.running &&
                          window.busy <= window.end - window.begin && window.queue < tracker.rings().size();
    if (!is_sound) std::abort();
  }
  return 0;
}
