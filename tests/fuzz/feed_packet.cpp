// Links: ringside_sampler
#include <cstdlib>

#include "sampler/feed/protocol.hpp"

using namespace ringside;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view packet(reinterpret_cast<const char*>(data), size);
  try {
    if (feed::encode_request(feed::decode_request(packet)) != packet) std::abort();
  } catch (const feed::Error&) {
  }

  Batch batch, again;
  try {
    feed::ReplyDecoder().decode(packet, batch);
  } catch (const feed::Error&) {
    return 0;
  }
  // The relay passes on whatever it has accepted.
  feed::ReplyDecoder decoder;
  for (const std::string& part : feed::ReplyEncoder().encode(batch)) {
    if (part.size() > feed::largest_packet) std::abort();
    decoder.decode(part, again);
  }
  if (again.readings.size() != batch.readings.size()) std::abort();
  return 0;
}
