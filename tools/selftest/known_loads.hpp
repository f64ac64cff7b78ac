#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "sampler/span.hpp"
#include "tools/vulkan/instance.hpp"

namespace ringside::tools {

enum class Load : std::uint8_t { held, lined_up, duty_cycle };
inline constexpr std::array<std::string_view, 3> load_names{"4 held back", "4 lined up", "33% duty"};

// What the host's own clock says of one load: the time that its submissions spent in each state.
struct Truth {
  std::uint32_t family = 0;
  Load load = Load::held;
  Span during;  // with an idle GPU for a while on each side
  Nanos queued = 0, runnable = 0, running = 0;
};

// Runs each load on each queue family that can fill a buffer.
std::vector<Truth> run_known_loads(VkPhysicalDevice gpu);

// The CPU time that the calling thread spends on a submission with no work.
Nanos time_a_submit(VkPhysicalDevice gpu);

}  // namespace ringside::tools
