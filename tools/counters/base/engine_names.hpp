#pragma once

#include <array>
#include <string_view>

namespace ringside::counters {

struct IntelEngineClass {
  std::string_view prefix, name;
};

// By the number that i915 and xe give the class.
inline constexpr std::array<IntelEngineClass, 5> intel_engine_classes{
    {{"rcs", "render"}, {"bcs", "copy"}, {"vcs", "video"}, {"vecs", "video-enhance"}, {"ccs", "compute"}}};

// Of a name such as "vcs1". Null for any other.
constexpr const IntelEngineClass* intel_class_of(std::string_view engine) {
  const std::size_t digits = engine.find_last_not_of("0123456789") + 1;
  for (const IntelEngineClass& candidate : intel_engine_classes) {
    if (digits < engine.size() && engine.substr(0, digits) == candidate.prefix) return &candidate;
  }
  return nullptr;
}

}  // namespace ringside::counters
