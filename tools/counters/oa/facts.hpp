#pragma once

#include <optional>
#include <string_view>

#include "tools/counters/base/bytes.hpp"

namespace ringside::counters {

enum class OaDriver { i915, xe };
constexpr std::string_view name_of(OaDriver driver) { return driver == OaDriver::xe ? "xe" : "i915"; }

// What the metric equations need to know of a GPU.
struct OaFacts {
  OaDriver driver = OaDriver::i915;
  std::uint32_t device_id = 0, revision = 0;
  std::uint64_t timestamp_hz = 0, min_hz = 0, max_hz = 0;
  std::vector<std::uint8_t> topology;  // laid out as drm_i915_query_topology_info, on both drivers
};

struct UnitCounts {
  unsigned slices = 0, subslices = 0, eus = 0;
};

// One slice that has the subslices in the first mask, each with the EUs in the second.
std::vector<std::uint8_t> make_topology(std::uint64_t subslice_mask, std::uint32_t eu_mask);

// Throws for a topology that is damaged or too large, on which IGT's libraries would abort.
UnitCounts count_units(const OaFacts& facts);

// The usual configuration of a chip's family, for a GPU that is not there to ask. It has no clock limits.
OaFacts assumed_facts(std::uint32_t device_id);

// Whether the chip is Tiger Lake or later.
bool is_gen12_or_later(std::uint32_t device_id);

}  // namespace ringside::counters
