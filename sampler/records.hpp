#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sampler/base/clock.hpp"
#include "sampler/metric.hpp"

// What Ringside measures. The layer, the importers and the capture reader all produce batches of these
// records; the HUD, the capture writer, the diagnosis and the reports all consume them.
namespace ringside {

// What was measured, on what. An empty field is unknown.
struct Subject {
  std::string game;
  std::int32_t pid = 0;
  std::string engine;  // "DXVK"
  std::string gpu_name, driver;
  std::string gpu_id;  // the game's GPU, as Series::device names it
};

// Declares a queue, or updates it, before any record that refers to it.
struct QueueInfo {
  std::uint32_t id = 0;  // small, counted from 0
  std::string name;      // "graphics", "compute", "compute 2", "transfer"
  // Why the number is withheld. Empty when it is measured.
  std::string no_busy_reason, no_depths_reason;
};

// One batch of GPU work: queued from `submitted`, runnable from `eligible`, running from `started`.
// A time that was not reached or not measured is unknown.
struct Submission {
  std::uint32_t queue = 0;
  // It waited for the display or another signal with no timestamp, so all of its wait counts as queued.
  bool external_wait = false;
  bool is_hud = false;  // Ringside's own drawing, which is in no busy figure or depth
  std::uint64_t frame = 0;
  Nanos submitted = 0, eligible = unknown_time, started = unknown_time, finished = unknown_time;
};

// A queue's load over a stretch of time, unfinished work included. A depth is the state's time divided by
// `covered`; add windows up before dividing.
struct QueueWindow {
  std::uint32_t queue = 0;
  std::uint32_t submissions = 0, measured = 0;
  Nanos begin = 0, end = 0;
  Nanos covered = 0;  // the part of the window in which submissions were being measured
  Nanos queued = 0, runnable = 0, running = 0;  // summed over submissions; unknown when withheld
  Nanos busy = 0;                               // the union of running spans; unknown when withheld
};

// From one present call to the next. A frame begins inside the previous present, so `in_present` is the time
// in that call: it is the wait that delayed this frame.
struct Frame {
  std::uint64_t index = 0;
  Nanos begin = 0, end = 0;
  Nanos in_present = unknown_time, in_acquire = unknown_time;
  std::int32_t thread = 0;          // the one that presented it
  Nanos thread_cpu = unknown_time;  // that thread's CPU time
  std::uint32_t submissions = 0;
  // Over the submissions made during the frame, on all queues. Unknown when the frame was not measured.
  Nanos gpu_busy = unknown_time;  // the union of their running spans
  Nanos first_submit = unknown_time, gpu_begin = unknown_time, gpu_end = unknown_time;
  Nanos external_wait = unknown_time;  // time in which one of them was first in line, waiting for the display
  Nanos hud_gpu = unknown_time;        // GPU time of the HUD's drawing, measured on some frames
  Nanos own_cpu = unknown_time;        // time that the game's threads spent in Ringside's hooks

  Nanos duration() const { return end - begin; }
};

// A Vulkan call that can hold a thread up. Calls under `shortest_call` are left out.
struct Call {
  enum class Kind : std::uint8_t {
    pipeline,      // creating a pipeline or a shader
    allocation,    // allocating or freeing device memory
    gpu_wait,      // waiting for a fence, a semaphore or an idle queue
    display_wait,  // vkAcquireNextImage, vkQueuePresent, vkWaitForPresent
    submit,
  };
  Kind kind = Kind::gpu_wait;
  std::int32_t thread = 0;
  Nanos begin = 0, end = 0;
};
inline constexpr Nanos shortest_call = 100 * microsecond;

// CPU time that one of the game's threads used between two readings, some 50 ms apart. Threads that used
// next to none, Ringside's and a software driver's are left out.
struct ThreadLoad {
  std::int32_t thread = 0;
  Nanos begin = 0, end = 0;
  Nanos cpu = 0;
  Nanos starved = 0;  // ready to run but waiting for a core, where the kernel tells
};

struct Mark {
  Nanos time = 0;
  std::string name;
};

// Records that arrived together, each kind in order of time. A frame comes once its GPU work has finished or
// has been given up on, and never before the submissions, calls and thread loads that ended during it.
struct Batch {
  Nanos time = 0;  // when it was gathered
  std::vector<QueueInfo> queues;
  std::vector<Frame> frames;
  std::vector<Submission> submissions;
  std::vector<QueueWindow> windows;
  std::vector<Call> calls;
  std::vector<ThreadLoad> thread_loads;
  std::vector<Reading> readings;
  std::vector<ClientList> client_lists;
  std::vector<Mark> marks;
  std::uint64_t dropped = 0;  // events lost to a full ring since the previous batch
};

}  // namespace ringside
