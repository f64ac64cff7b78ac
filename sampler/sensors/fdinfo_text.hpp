#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sampler/metric.hpp"

namespace ringside {

// One reading of /proc/<pid>/fdinfo/<fd> for a DRM file.
struct Fdinfo {
  struct Engine {
    std::string name;  // Ringside's name for it, if it has one
    std::optional<std::uint64_t> nanoseconds, cycles, total_cycles, top_hertz;
    std::optional<double> percent;  // amdgpu before Linux 5.19 gives nothing else
    unsigned capacity = 1;
  };

  std::string driver, pci_address;
  std::optional<std::uint64_t> client_id;
  std::vector<Engine> engines;
  std::vector<Client::Memory> memory;
};

// "render" for "gfx" and "rcs". An unknown name stays as it is.
std::string_view common_engine_name(std::string_view name);

// Empty if the descriptor is no DRM client.
std::optional<Fdinfo> parse_fdinfo(std::string_view content);

}  // namespace ringside
