#pragma once

#include <string>
#include <string_view>

namespace ringside::counters {

// A hardware ring or engine, named as the other sources name engines.
struct Ring {
  std::string device;        // as the events name it; empty if they do not
  std::string engine_class;  // "compute", or the driver's own name
  std::string member;        // "1.0.0"; empty where the events tell only the class

  std::string full_name() const { return member.empty() ? engine_class : engine_class + "/" + member; }
  bool operator==(const Ring&) const = default;
};

// Whether the name is that of one of xe's schedulers.
bool is_xe_scheduler(std::string_view name);

Ring ring_of_scheduler(std::string_view device, std::string_view name);
Ring ring_of_i915_engine(std::string_view device, std::string_view name);

}  // namespace ringside::counters
