#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "sampler/base/clock.hpp"

// What the diagnosis concludes, in the form that panels and reports show.
namespace ringside {

// The first five are also verdicts on what bounds the game.
enum class Cause : std::uint8_t {
  unknown,
  gpu,
  cpu,
  display,
  blocked,
  pipeline,
  allocation,
  other_client,
  throttle
};

inline constexpr std::array<std::string_view, 9> cause_names{
    "unknown", "gpu", "cpu", "display", "blocked", "pipeline", "allocation", "other-client", "throttle"};
constexpr std::string_view name_of(Cause cause) { return cause_names[static_cast<std::size_t>(cause)]; }

struct Hitch {
  std::uint64_t frame = 0;
  Nanos begin = 0, duration = 0;
  Cause cause = Cause::unknown;
  std::string evidence;  // "41 ms compiling a pipeline"
};

// What bounds the game now, and where the mean recent frame went.
struct Verdict {
  Cause bound_by = Cause::unknown;
  Nanos cpu_work = unknown_time, gpu_wait = unknown_time, display_wait = unknown_time, blocked = unknown_time;
  Nanos submit_to_finish = unknown_time;
};

}  // namespace ringside
