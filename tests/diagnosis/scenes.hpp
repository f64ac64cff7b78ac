#pragma once

#include <string>

#include "sampler/base/text.hpp"
#include "tests/diagnosis/model_game.hpp"

namespace ringside::test {

inline constexpr Nanos ms = millisecond;

struct Scene {
  std::string name;
  Cause bound_by = Cause::unknown;
  Nanos frame_time = 0;
  ModelGame game;
};

// Each bottleneck, with one thread and with DXVK's four, and with two and three frames in flight.
inline std::vector<Scene> scenes() {
  const std::vector<Scene> bottlenecks{
      {"GPU", Cause::gpu, 8 * ms, {.cpu = 3 * ms, .gpu = 8 * ms}},
      {"GPU under vsync", Cause::gpu, 12 * ms, {.cpu = 4 * ms, .gpu = 12 * ms, .refresh = 4 * ms}},
      {"CPU", Cause::cpu, 8 * ms, {.cpu = 8 * ms, .gpu = 3 * ms}},
      {"CPU under vsync", Cause::cpu, 12 * ms, {.cpu = 12 * ms, .gpu = 3 * ms, .refresh = 7 * ms}},
      {"vsync in acquire", Cause::display, 10 * ms, {.cpu = 3 * ms, .gpu = 4 * ms, .refresh = 10 * ms}},
      {"vsync in fences",
       Cause::display,
       10 * ms,
       {.cpu = 3 * ms, .gpu = 4 * ms, .refresh = 10 * ms, .acquire_blocks = false}},
      {"limiter", Cause::blocked, 10 * ms, {.cpu = 3 * ms, .gpu = 4 * ms, .limiter = 10 * ms}},
      {"limiter under vsync",
       Cause::blocked,
       20 * ms,
       {.cpu = 3 * ms, .gpu = 4 * ms, .refresh = 7 * ms, .limiter = 20 * ms}},
  };
  std::vector<Scene> all;
  for (Scene scene : bottlenecks) {
    const std::string name = scene.name;
    for (const bool threaded : {false, true}) {
      for (const std::size_t in_flight : {2, 3}) {
        scene.game.threaded = threaded;
        scene.game.frames_in_flight = in_flight;
        scene.name = text("{}, {}, {} in flight", name, threaded ? "threaded" : "one thread", in_flight);
        all.push_back(scene);
      }
    }
  }
  return all;
}

}  // namespace ringside::test
