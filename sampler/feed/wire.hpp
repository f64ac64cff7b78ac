#pragma once

#include <bit>
#include <cstring>

#include "sampler/feed/protocol.hpp"

// A message's fields are listed once, in a function that takes either a Writer or a Reader.
namespace ringside::feed {

static_assert(std::endian::native == std::endian::little);

class Writer {
 public:
  std::string bytes;

  template <typename Number>
  void number(Number value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <typename Enum>
  void choice(Enum value, Enum /*last*/) {
    number(static_cast<std::uint8_t>(value));
  }
  void flag(bool value) { choice(value, true); }
  void words(std::string_view value, std::size_t limit = longest_name) {
    value = value.substr(0, limit);
    number(static_cast<std::uint16_t>(value.size()));
    bytes += value;
  }
  template <typename Number>
  void maybe(const std::optional<Number>& value) {
    flag(value.has_value());
    if (value) number(*value);
  }
  template <typename Item, typename Each>
  void list(const std::vector<Item>& items, std::size_t limit, Each each) {
    const std::size_t size = std::min(items.size(), limit);
    number(static_cast<std::uint16_t>(size));
    for (std::size_t i = 0; i < size; ++i) each(items[i]);
  }
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  static void require(bool holds) {
    if (!holds) throw Error("a message was malformed");
  }
  bool at_end() const { return rest_.empty(); }

  template <typename Number>
  Number next() {
    Number value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  template <typename Number>
  void number(Number& value) {
    value = next<Number>();
  }
  template <typename Enum>
  void choice(Enum& value, Enum last) {
    const auto index = next<std::uint8_t>();
    require(index <= static_cast<std::uint8_t>(last));
    value = static_cast<Enum>(index);
  }
  void flag(bool& value) { choice(value, true); }
  void words(std::string& value, std::size_t limit = longest_name) { value = take(size(limit)); }
  template <typename Number>
  void maybe(std::optional<Number>& value) {
    bool present = false;
    flag(present);
    value = present ? std::optional(next<Number>()) : std::nullopt;
  }
  template <typename Item, typename Each>
  void list(std::vector<Item>& items, std::size_t limit, Each each) {
    for (std::size_t left = size(limit); left > 0; --left) each(items.emplace_back());
  }

 private:
  std::size_t size(std::size_t limit) {
    const auto value = next<std::uint16_t>();
    require(value <= limit);
    return value;
  }
  std::string_view take(std::size_t count) {
    require(count <= rest_.size());
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace ringside::feed
