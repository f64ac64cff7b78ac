#pragma once

#include <unistd.h>

#include <atomic>
#include <variant>

#include "sampler/base/ring.hpp"
#include "sampler/base/thread.hpp"
#include "sampler/timeline.hpp"

namespace ringside {

// What the game's threads tell the sampler.
namespace events {

// A batch's waits and signals come just before it.
struct Wait {
  SyncPoint point;
};
struct Signal {
  SyncPoint point;
};
struct Submitted {
  Nanos time;
  std::uint64_t slot;  // of its timestamps, if it is timed
  std::uint16_t queue;
  Work::Kind kind;
  bool sparse;
};
struct SubmitCall {
  Nanos begin;
  std::int32_t thread;
  std::uint32_t in_driver, in_hook;  // nanoseconds
  std::uint32_t command_buffers;
};
struct FrameBoundary {
  Nanos time;
  Nanos thread_cpu;
  std::int32_t thread;
  std::uint16_t unseen_submissions;  // made while not measuring
  bool measure_next;
};
struct TimedCall {
  enum class Role : std::uint8_t { other, acquire, present, own };
  Nanos begin, end;
  std::int32_t thread;
  Call::Kind kind;
  Role role;
};
struct HostSignal {
  SyncPoint point;
  Nanos time;
};
struct TimelineCreated {
  SyncPoint initial;
};
// The display or another process will signal it next.
struct SemaphoreLent {
  std::uint64_t semaphore;
};
struct SemaphoreDestroyed {
  std::uint64_t semaphore;
};

}  // namespace events

using Event = std::variant<events::Wait, events::Signal, events::Submitted, events::SubmitCall,
                           events::FrameBoundary, events::TimedCall, events::HostSignal,
                           events::TimelineCreated, events::SemaphoreLent, events::SemaphoreDestroyed>;
static_assert(sizeof(Event) <= 32 && std::is_trivially_copyable_v<Event>);

inline std::int32_t this_thread_id() {
  static thread_local const std::int32_t id = gettid();
  return id;
}

// All that the game's threads share with ours. They never lock, allocate or wait here.
struct Channel {
  static constexpr std::uint32_t every_frame = UINT32_MAX;

  // Set by the sampler.
  std::atomic<bool> measuring{false}, showing{false};
  std::atomic<bool> hud_failed{false};                 // set by the HUD's thread
  std::atomic<std::uint32_t> frame_odds{every_frame};  // of measuring a frame, out of every_frame

  // Set at each present.
  std::atomic<bool> measuring_frame{true};
  std::atomic<std::uint32_t> dice{0x9e3779b9};
  std::atomic<std::uint64_t> credit{0};
  std::atomic<std::uint64_t> counted_swapchain{0};
  std::atomic<Nanos> last_frame{0};
  std::atomic<std::uint32_t> unseen_submissions{0};

  Ring<Event> ring{16384};
  std::atomic<std::uint32_t> dropped{0};
  std::atomic<bool> hurried{false};
  Doorbell sampler_bell, hud_bell;

  template <typename Fill>
  void send(std::uint32_t count, Fill fill) noexcept {
    if (!ring.push(count, fill)) dropped.fetch_add(count, std::memory_order_relaxed);
    if (ring.size() > ring.capacity() / 2) hurry();
  }
  void send(const auto& event) noexcept {
    send(1, [&](auto append) { append(event); });
  }

  // Wakes the sampler early. That is a system call, so it is for a sudden rise in load, until the sampler has
  // adapted its pace.
  void hurry() noexcept {
    if (!hurried.exchange(true, std::memory_order_relaxed)) sampler_bell.ring();
  }

  // Before a hook first submits a shader of ours to a software driver, which then compiles it. An exit turns
  // measuring off and then reads `announcement`, so either the exit waits for the driver or this refuses.
  template <typename Value>
  bool may_start_shader(std::atomic<Value>& announcement, Value value) noexcept {
    const Value before = announcement.exchange(value);
    if (!measuring.load()) {
      announcement.store(before);
      return false;
    }
    hurry();
    return true;
  }

  // Decides whether the frame that begins now is measured. Each frame earns a random share of a measurement,
  // which follows no rhythm of the game's, yet keeps the cost steadier than independent draws would.
  bool draw_lot() noexcept {
    std::uint32_t lot = dice.load(std::memory_order_relaxed);
    lot ^= lot << 13;
    lot ^= lot >> 17;
    lot ^= lot << 5;
    dice.store(lot, std::memory_order_relaxed);
    const std::uint64_t odds = frame_odds.load(std::memory_order_relaxed);
    const std::uint64_t earned = credit.load(std::memory_order_relaxed) + (odds * lot >> 31);
    const bool chosen = odds == every_frame || earned >= every_frame;
    credit.store(odds == every_frame ? 0 : earned - (chosen ? every_frame : 0), std::memory_order_relaxed);
    measuring_frame.store(chosen, std::memory_order_relaxed);
    return chosen;
  }
};

}  // namespace ringside
