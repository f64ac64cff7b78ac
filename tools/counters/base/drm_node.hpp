#pragma once

#include <string>

#include "sampler/base/descriptor.hpp"
#include "tools/counters/base/bytes.hpp"
#include "tools/counters/base/xe_abi.hpp"

namespace ringside::counters {

// An open render node. Opening it wakes the GPU.
class DrmNode {
 public:
  explicit DrmNode(const std::string& path);  // throws

  int control(unsigned long request, void* argument) const;  // ioctl, repeated when interrupted

  std::vector<std::uint8_t> query(xe::Query query) const;  // throws
  std::vector<xe::Engine> xe_engines() const;

 private:
  Descriptor node_;
};

inline std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

}  // namespace ringside::counters
