#include "sampler/feed/protocol.hpp"

#include <cmath>

#include "sampler/base/text.hpp"
#include "sampler/feed/wire.hpp"

namespace ringside::feed {
namespace {

constexpr std::uint16_t magic = 'R' | 'S' << 8;
constexpr std::size_t longest_sentence = 1024;

// The header and a refusal keep their layout in every version, so that a mismatch can be explained.
enum class Kind : std::uint8_t { refusal, request, reply_part, reply_end };
enum class Item : std::uint8_t { series, reading, client_list, client };

Writer begin_packet(Kind kind) {
  Writer out;
  out.number(magic);
  out.number(protocol_version);
  out.choice(kind, Kind::reply_end);
  return out;
}

Kind read_header(Reader& in) {
  Reader::require(in.next<std::uint16_t>() == magic);
  const auto version = in.next<std::uint16_t>();
  const auto kind = static_cast<Kind>(in.next<std::uint8_t>());
  if (kind == Kind::refusal) {
    std::string reason;
    in.words(reason, longest_sentence);
    throw Error(printable(reason));
  }
  if (version != protocol_version) {
    throw Error(text("protocol versions {} and {} differ: use the same release of Ringside for the service",
                     version, protocol_version));
  }
  return kind;
}

void request_fields(auto& wire, auto& request) {
  wire.words(request.interest.device);
  wire.flag(request.interest.engines);
  wire.flag(request.interest.sensors);
  wire.flag(request.interest.clients);
  wire.flag(request.interest.physical_engines);
  wire.words(request.interest.oa_set);
  wire.list(request.interest.oa_metrics, most_names, [&](auto& name) { wire.words(name); });
  wire.number(request.interval);
  wire.list(request.frames, most_frames, [&](auto& frame) {
    wire.number(frame.stamp);
    wire.number(frame.begin);
    wire.number(frame.end);
  });
  wire.list(request.marks, most_marks, [&](auto& mark) {
    wire.number(mark.time);
    wire.words(mark.name);
  });
}

void series_fields(auto& wire, auto& series) {
  wire.words(series.name);
  wire.words(series.label);
  wire.words(series.unit);
  wire.words(series.description, longest_sentence);
  wire.choice(series.scope, Scope::system);
  wire.words(series.source);
  wire.words(series.device);
  wire.words(series.instance, longest_sentence);
}

void reading_fields(auto& wire, auto& reading) {
  wire.number(reading.time);
  wire.maybe(reading.value);
  wire.words(reading.reason, longest_sentence);
}

void list_fields(auto& wire, auto& list) {
  wire.number(list.time);
  wire.choice(list.scope, Scope::system);
}

void client_fields(auto& wire, auto& client) {
  constexpr std::size_t most_parts = 64;
  wire.words(client.device);
  wire.number(client.id);
  wire.number(client.pid);
  wire.words(client.name);
  wire.flag(client.is_game);
  wire.list(client.engines, most_parts, [&](auto& engine) {
    wire.words(engine.name);
    wire.maybe(engine.busy_percent);
    wire.number(engine.total_runtime);
    wire.number(engine.capacity);
  });
  wire.list(client.memory, most_parts, [&](auto& memory) {
    wire.words(memory.region);
    for (auto* bytes : {&memory.total, &memory.shared, &memory.resident, &memory.purgeable, &memory.active}) {
      wire.maybe(*bytes);
    }
  });
}

// Times are subtracted from each other further on, which must not overflow.
void require_time(Nanos time) { Reader::require(time >= 0 && time < INT64_MAX / 4); }

}  // namespace

std::string encode_request(const Request& request) {
  Writer out = begin_packet(Kind::request);
  request_fields(out, request);
  return std::move(out.bytes);
}

Request decode_request(std::string_view packet) {
  Reader in(packet);
  Reader::require(read_header(in) == Kind::request);
  Request request;
  request_fields(in, request);
  Reader::require(in.at_end());
  require_time(request.interval);
  for (const FrameRange& frame : request.frames) {
    for (const Nanos time : {frame.stamp, frame.begin, frame.end}) require_time(time);
  }
  for (const Mark& mark : request.marks) require_time(mark.time);
  return request;
}

std::string encode_refusal(std::string_view reason) {
  Writer out = begin_packet(Kind::refusal);
  out.words(reason, longest_sentence);
  return std::move(out.bytes);
}

std::vector<std::string> ReplyEncoder::encode(const Batch& batch) {
  const std::string header = begin_packet(Kind::reply_part).bytes;
  std::vector<std::string> packets{header};
  Writer out;
  const auto add = [&](Item item, auto write) {
    out.bytes.clear();
    out.choice(item, Item::client);
    write();
    if (packets.back().size() + out.bytes.size() > largest_packet) packets.push_back(header);
    packets.back() += out.bytes;
  };

  for (const Reading& reading : batch.readings) {
    if (ids_.size() == most_series && !ids_.contains(reading.series)) ids_.clear();
    const auto entry = ids_.try_emplace(reading.series, static_cast<std::uint16_t>(ids_.size()));
    const std::uint16_t id = entry.first->second;
    if (entry.second) add(Item::series, [&] { out.number(id), series_fields(out, *reading.series); });
    add(Item::reading, [&] { out.number(id), reading_fields(out, reading); });
  }
  for (const ClientList& list : batch.client_lists) {
    add(Item::client_list, [&] { list_fields(out, list); });
    for (const Client& client : list.clients) add(Item::client, [&] { client_fields(out, client); });
  }
  packets.back().replace(0, header.size(), begin_packet(Kind::reply_end).bytes);
  return packets;
}

bool ReplyDecoder::decode(std::string_view packet, Batch& out) {
  Reader in(packet);
  const Kind kind = read_header(in);
  Reader::require(kind == Kind::reply_part || kind == Kind::reply_end);
  while (!in.at_end()) {
    Item item{};
    in.choice(item, Item::client);
    if (item == Item::series) {
      const auto id = in.next<std::uint16_t>();
      Reader::require(id <= series_.size() && id < most_series);
      Series series;
      series_fields(in, series);
      if (id == series_.size()) series_.emplace_back();
      series_[id] = std::make_shared<const Series>(std::move(series));
    } else if (item == Item::reading) {
      const auto id = in.next<std::uint16_t>();
      Reader::require(id < series_.size());
      Reading reading{series_[id]};
      reading_fields(in, reading);
      require_time(reading.time);
      if (!std::isfinite(reading.value.value_or(0)))
        reading = {series_[id], reading.time, {}, "not a number"};
      out.readings.push_back(std::move(reading));
    } else if (item == Item::client_list) {
      list_fields(in, out.client_lists.emplace_back());
      require_time(out.client_lists.back().time);
    } else {
      Reader::require(!out.client_lists.empty());
      client_fields(in, out.client_lists.back().clients.emplace_back());
    }
  }
  return kind == Kind::reply_end;
}

}  // namespace ringside::feed
