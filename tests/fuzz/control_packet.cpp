// Links: ringside_control
#include <cstdlib>

#include "layer/control/protocol.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ringside::control;
  const std::string_view packet(reinterpret_cast<const char*>(data), size);
  if (const auto request = decode_request(packet); request && !decode_request(encode(*request))) std::abort();
  if (const auto status = decode_status(packet); status && !decode_status(encode(*status))) std::abort();
  return 0;
}
