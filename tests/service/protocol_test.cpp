#include "sampler/feed/protocol.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"

namespace ringside::test {
namespace {

using namespace std::string_literals;

Batch pass(feed::ReplyEncoder& encoder, feed::ReplyDecoder& decoder, const Batch& batch) {
  Batch out;
  const auto packets = encoder.encode(batch);
  for (const std::string& packet : packets) {
    CHECK(packet.size() <= feed::largest_packet);
    CHECK(decoder.decode(packet, out) == (&packet == &packets.back()));
  }
  return out;
}

TEST_CASE("version 1 has these bytes, on every architecture") {
  const std::string request =
      "RS\1\0\1"
      "\3\0gpu"
      "\1\0\1\0"
      "\1\0S"
      "\1\0\1\0M"
      "\0\1\0\0\0\0\0\0"
      "\1\0"
      "\3\0\0\0\0\0\0\0"
      "\1\0\0\0\0\0\0\0"
      "\2\0\0\0\0\0\0\0"
      "\1\0"
      "\4\0\0\0\0\0\0\0"
      "\1\0m"s;
  CHECK(feed::encode_request({{"gpu", true, false, true, false, "S", {"M"}}, 256, {{3, 1, 2}}, {{4, "m"}}}) ==
        request);
  CHECK(feed::encode_request(feed::decode_request(request)) == request);

  const std::string reply =
      "RS\1\0\3"
      "\0\0\0"
      "\1\0n\1\0l\1\0u\1\0t"
      "\1"
      "\1\0s\1\0g\1\0i"
      "\1\0\0"
      "\5\0\0\0\0\0\0\0"
      "\1\0\0\0\0\0\0\4@"
      "\0\0"s;
  const Batch batch{.readings = {{make_series({"n", "l", "u", "t"}, Scope::gpu, "s", "g", "i"), 5, 2.5}}};
  CHECK(feed::ReplyEncoder().encode(batch) == std::vector{reply});
}

TEST_CASE("readings and clients survive many packets and more series than the table holds") {
  feed::ReplyEncoder encoder;
  feed::ReplyDecoder decoder;
  Batch batch{.client_lists = {{7, Scope::gpu}}};
  for (int i = 0; i < 5000; ++i) {
    batch.readings.push_back(
        {make_series(metrics::engine_busy, Scope::gpu, "pmu", "gpu", text("e{}", i)), i, i / 2.0});
  }
  batch.readings.push_back({batch.readings[0].series, 9, {}, "asleep"});
  batch.client_lists[0].clients.assign(
      900, {"gpu", 1ULL << 40, 77, "browser", false, {{"video", 12.5, 99, 2}}, {{"vram", 1ULL << 33}}});
  for (int round = 0; round < 2; ++round) {
    const Batch out = pass(encoder, decoder, batch);
    CHECK(std::equal(out.readings.begin(), out.readings.end(), batch.readings.begin(), batch.readings.end(),
                     [](const Reading& a, const Reading& b) {
                       return *a.series == *b.series && a.time == b.time && a.value == b.value &&
                              a.reason == b.reason;
                     }));
    const Client& last = out.client_lists.at(0).clients.at(899);
    CHECK(last.id == 1ULL << 40);
    CHECK(last.engines.at(0).busy_percent == 12.5);
    CHECK(last.memory.at(0).total == 1ULL << 33);
    CHECK(!last.memory.at(0).resident);
  }
  batch = {.readings = {{batch.readings[0].series, 1, NAN}}};
  CHECK(!pass(encoder, decoder, batch).readings.at(0).value);
}

TEST_CASE("the largest request fits a packet, and every cut of it is refused") {
  feed::Request request{{.oa_metrics = {500, std::string(500, 'x')}}};
  request.frames.resize(5000);
  request.marks.resize(500, {0, std::string(500, 'x')});
  const std::string packet = feed::encode_request(request);
  CHECK(packet.size() <= feed::largest_packet);
  CHECK(feed::decode_request(packet).frames.size() == feed::most_frames);
  for (std::size_t size = 0; size < packet.size(); size += 97) {
    CHECK_THROWS_AS(feed::decode_request(packet.substr(0, size)), feed::Error);
  }
  CHECK_THROWS_AS(feed::decode_request(packet + "x"), feed::Error);
}

TEST_CASE("another version is named, and its refusal is still understood") {
  std::string request = feed::encode_request({}), refusal = feed::encode_refusal("no\x1b[2J");
  request[2] = refusal[2] = 9;
  CHECK_THROWS_WITH(feed::decode_request(request), doctest::Contains("versions 9 and 1"));
  Batch out;
  CHECK_THROWS_WITH(feed::ReplyDecoder().decode(refusal, out), "no?[2J");
}

}  // namespace
}  // namespace ringside::test
