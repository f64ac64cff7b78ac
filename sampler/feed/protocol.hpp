#pragma once

#include <map>
#include <stdexcept>

#include "sampler/records.hpp"

// What a client says to ringside-service, or to the relay of `ringside run`, over a SOCK_SEQPACKET socket. It
// sends one request and reads the packets of the reply. Every number is little-endian and of fixed width.
namespace ringside::feed {

inline constexpr std::uint16_t protocol_version = 1;
inline constexpr std::size_t largest_packet = 32 << 10;
inline constexpr std::size_t longest_name = 128, most_names = 96, most_frames = 512, most_marks = 32;
inline constexpr std::size_t most_series = 4096;

// The peer refused, or sent something that is not this protocol. The message is for the user.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Which metrics a client wants. The counters behind them stay open for as long as it keeps asking.
struct Interest {
  std::string device;             // a Gpu::id
  bool engines = false;           // busy, wait, sema and depths
  bool sensors = false;           // clocks, RC6, interrupts, power and memory bandwidth
  bool clients = false;           // only the relay has these
  bool physical_engines = false;  // every member of a class, as well as the class
  std::string oa_set;
  std::vector<std::string> oa_metrics;

  bool operator==(const Interest&) const = default;
};

// When the GPU worked on a frame. Its OA readings are given the time `stamp`.
struct FrameRange {
  Nanos stamp = 0, begin = 0, end = 0;
};

struct Request {
  Interest interest;
  Nanos interval = second;  // how soon the next request will come
  // Ranges to sample, those since the previous request. Their readings may come in a later reply.
  std::vector<FrameRange> frames;
  std::vector<Mark> marks;
};

// Cuts names and lists to the limits above.
std::string encode_request(const Request& request);
Request decode_request(std::string_view packet);

std::string encode_refusal(std::string_view reason);

// One for each connection, because a series is described only once.
class ReplyEncoder {
 public:
  std::vector<std::string> encode(const Batch& batch);  // its readings and client lists

 private:
  std::map<SeriesRef, std::uint16_t> ids_;
};

class ReplyDecoder {
 public:
  bool decode(std::string_view packet, Batch& out);  // true for a reply's last packet

 private:
  std::vector<SeriesRef> series_;
};

}  // namespace ringside::feed
