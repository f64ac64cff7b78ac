// Links: ringside_sampler
#include <cstdlib>

#include "sampler/sensors/amd_metrics_table.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto table = ringside::decode_amd_metrics({reinterpret_cast<const char*>(data), size});
  // All ones is "not there", and must never come out as a number.
  if (table && (table->clock == 65535 || table->temperature == 65535 || size < 80)) std::abort();
  return 0;
}
