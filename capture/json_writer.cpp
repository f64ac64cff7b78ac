#include "capture/json_writer.hpp"

#include <algorithm>
#include <cmath>

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr bool is_ascii(char letter) { return (letter & 0x80) == 0; }
constexpr bool is_plain(char letter) {
  return is_ascii(letter) && letter >= ' ' && letter != '"' && letter != '\\' && letter != '<' &&
         letter != 0x7f;
}

void append_escaped(std::string& out, std::string_view words) {
  while (!words.empty()) {
    const char first = words[0];
    std::size_t length = 1;
    if (is_plain(first)) {
      length = std::find_if_not(words.begin(), words.end(), is_plain) - words.begin();
      out += words.substr(0, length);
    } else if (!is_ascii(first)) {
      length = std::find_if(words.begin(), words.end(), is_ascii) - words.begin();
      out += printable(words.substr(0, length));
    } else if (first == '"' || first == '\\') {
      out += {'\\', first};
    } else {
      out += text("\\u{:04x}", int{first});
    }
    words.remove_prefix(length);
  }
}

}  // namespace

void JsonWriter::end_line() {
  out += '\n';
  after_value_ = false;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name).out += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view words) {
  open('"');
  append_escaped(out, words);
  return close('"');
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return null();
  char digits[32];
  // Written out in full, a large one would look like an integer that overflows a reader's.
  const auto end = std::abs(number) < 1e15
                       ? std::to_chars(digits, std::end(digits), number)
                       : std::to_chars(digits, std::end(digits), number, std::chars_format::scientific);
  return literal({digits, end.ptr});
}

JsonWriter& JsonWriter::open(char bracket) {
  if (after_value_) out += ',';
  out += bracket;
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  out += bracket;
  after_value_ = true;
  return *this;
}

}  // namespace ringside
