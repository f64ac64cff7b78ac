#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sampler/records.hpp"

namespace ringside {

// A semaphore or fence context reaching a value. Any later value satisfies a wait for it.
struct SyncPoint {
  std::uint64_t object = 0, value = 0;
};

struct Work {
  enum class Kind : std::uint8_t {
    timed,    // start() and finish() will follow
    hud,      // timed too, but kept out of the windows
    empty,    // only waits and signals: it ends when its waits and its predecessor have
    untimed,  // runs unmeasured, so its signals have no known time
  };
  Kind kind = Kind::timed;
  std::uint64_t stream = 0;  // work of one stream starts in order: a Vulkan queue, a scheduler entity
  std::uint32_t queue = 0;   // where it is counted
  std::uint64_t frame = 0;
  Nanos submitted = 0;
  bool external_wait = false;  // it also waits for something that will give no time
  std::span<const SyncPoint> waits, signals;
};

// Turns events into spans and depths. It reads no clock, so the same events always give the same records.
class Timeline {
 public:
  struct Options {
    Nanos window = 100 * millisecond;
    // How long a window waits for unfinished work before counting it as it stands.
    Nanos patience = 200 * millisecond;
    // A stream runs one piece of work at a time, so a start is raised to its predecessor's finish.
    bool serial = true;
  };
  struct Ticket {
    std::uint64_t stream = 0, position = 0;
  };

  explicit Timeline(Options options);
  ~Timeline();

  // A queue's windows run from this time until remove_queue().
  void add_queue(std::uint32_t queue, Nanos time);
  void remove_queue(std::uint32_t queue);

  // A wait may name a point whose signal is submitted later. Tickets of settled work are ignored.
  Ticket submit(const Work& work);
  void ready(Ticket ticket, Nanos time);  // overrides the waits, for a source that reports readiness itself
  void start(Ticket ticket, Nanos time);
  void finish(Ticket ticket, Nanos time);
  // Its times are right only beside those of its own stream, so its waits do not move them.
  void mark_estimated(Ticket ticket);
  void abandon(Ticket ticket);  // its remaining events were lost
  void signal(SyncPoint point, Nanos time);
  void forget(std::uint64_t object);

  // Says whether submissions are being measured from `time` on, for QueueWindow::covered. At first they are.
  void set_measuring(bool measuring, Nanos time);

  // Appends the submissions that have finished and the windows that have closed. Every event up to `time`
  // must have been given. With `last`, closes the final window at `time` and appends unfinished work too.
  void advance(Nanos time, Batch& out, bool last = false);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ringside
