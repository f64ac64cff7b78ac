#include "tools/counters/trace/rings.hpp"

#include "sampler/base/text.hpp"
#include "tools/counters/base/engine_names.hpp"

namespace ringside::counters {

bool is_xe_scheduler(std::string_view name) { return intel_class_of(name) != nullptr; }

Ring ring_of_scheduler(std::string_view device, std::string_view name) {
  // xe numbers its queues there, not its engines.
  if (const IntelEngineClass* xe = intel_class_of(name)) return {printable(device), std::string(xe->name)};
  constexpr std::pair<std::string_view, std::string_view> amdgpu_classes[] = {
      {"gfx", "render"}, {"comp", "compute"}, {"sdma", "copy"}};
  for (const auto& [prefix, engine_class] : amdgpu_classes) {
    if (!name.starts_with(prefix)) continue;
    std::string_view member = name.substr(prefix.size());
    if (member.starts_with('_')) member.remove_prefix(1);
    if (member.find_first_not_of("0123456789.") != std::string_view::npos) continue;
    return {printable(device), std::string(engine_class), std::string(member.empty() ? "0" : member)};
  }
  return {printable(device), printable(name.empty() ? "unnamed" : name.substr(0, 64))};
}

Ring ring_of_i915_engine(std::string_view device, std::string_view name) {
  const IntelEngineClass* engine_class = intel_class_of(name);
  if (engine_class == nullptr) return {std::string(device), std::string(name)};
  const std::string_view instance = name.substr(engine_class->prefix.size());
  // A virtual engine, which the kernel balances over the real ones, has the instance 65534.
  return {std::string(device), std::string(engine_class->name),
          std::string(instance.size() > 2 ? "balanced" : instance)};
}

}  // namespace ringside::counters
