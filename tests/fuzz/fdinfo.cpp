// Links: ringside_sampler
#include <cmath>
#include <cstdlib>

#include "sampler/base/text.hpp"
#include "sampler/client_table.hpp"
#include "sampler/sensors/client_rates.hpp"

// Successive readings of one client, with form feeds between them.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ringside;
  ClientRates rates;
  ClientList list;
  for (const std::string_view reading : split({reinterpret_cast<const char*>(data), size}, '\f')) {
    const auto info = parse_fdinfo(reading);
    if (!info) continue;
    list.clients.push_back({.engines = rates.update(*info, list.time += second), .memory = info->memory});
    for (const Client::Engine& engine : list.clients.back().engines) {
      const double busy = engine.busy_percent.value_or(0);
      if (!std::isfinite(busy) || busy < 0 || printable(engine.name) != engine.name) std::abort();
    }
  }
  make_client_table(list, {});
  return 0;
}
