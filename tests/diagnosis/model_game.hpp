#pragma once

#include <map>
#include <vector>

#include "capture/diagnosis.hpp"

namespace ringside::test {

struct Stall {
  Cause kind = Cause::cpu;
  Nanos length = 0;
};

// A game, a GPU and a display in simulated time, and the records that the layer would make of them.
struct ModelGame {
  Nanos cpu = 2 * millisecond, gpu = 2 * millisecond;  // per frame
  std::size_t frames_in_flight = 2, images = 3;
  Nanos refresh = 0;           // vsync, if set
  bool acquire_blocks = true;  // otherwise GPU work waits for the acquire semaphore
  Nanos limiter = 0;
  // Like DXVK: the game thread never calls Vulkan, and helpers make resources, present, and wait on fences.
  bool threaded = false;
  bool spins_on_fences = false;
  Nanos background_compile = 0;  // the length of each, back to back on a thread of their own
  std::size_t measure_one_in = 1;
  double jitter = 0.1;  // the work varies by up to this share
  std::size_t frames = 600;
  std::map<std::size_t, Stall> stalls;  // by frame

  std::vector<Batch> play() const;
};

struct Findings {
  Verdict overall;
  std::vector<Cause> verdicts;  // after each batch
  std::vector<Hitch> hitches;
};

Findings diagnose(const std::vector<Batch>& batches, const Subject& subject = {});

}  // namespace ringside::test
