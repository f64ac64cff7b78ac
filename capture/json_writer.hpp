#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

namespace ringside {

// Appends JSON to a string, and places the commas. Its output is also safe in a terminal and inside an HTML
// script element.
class JsonWriter {
 public:
  std::string out;

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  void end_line();

  JsonWriter& key(std::string_view name);
  JsonWriter& null() { return literal("null"); }
  JsonWriter& value(std::string_view words);  // broken UTF-8 becomes '?'
  JsonWriter& value(double number);           // null unless finite
  template <std::integral Integer>
  JsonWriter& value(Integer number) {
    if constexpr (std::same_as<Integer, bool>) {
      return literal(number ? "true" : "false");
    } else {
      char digits[24];
      return literal({digits, std::to_chars(digits, std::end(digits), number).ptr});
    }
  }
  template <typename Value>
  JsonWriter& value(const std::optional<Value>& maybe) {
    return maybe ? value(*maybe) : null();
  }
  JsonWriter& value_or_null(std::string_view words) { return words.empty() ? null() : value(words); }

  template <typename Value>
  JsonWriter& member(std::string_view name, const Value& content) {
    return key(name).value(content);
  }

  // A value that is JSON already.
  JsonWriter& literal(std::string_view json) {
    if (after_value_) out += ',';
    out += json;
    after_value_ = true;
    return *this;
  }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  bool after_value_ = false;
};

}  // namespace ringside
