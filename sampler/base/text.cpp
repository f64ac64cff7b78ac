#include "sampler/base/text.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace ringside {
namespace {

// The length of the printable UTF-8 character that `input` begins with, or 0.
std::size_t printable_length(std::string_view input) {
  const auto lead = static_cast<unsigned char>(input[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || input.size() < length) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (const char next : input.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr std::uint32_t smallest[] = {0, 0, 0xa0, 0x800, 0x10000};  // 0xa0 skips the C1 controls
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view input) {
  constexpr std::string_view blanks{" \t\r\n\0", 5};
  const auto first = input.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return input.substr(first, input.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view input) {
  std::string result(input);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::vector<std::string_view> split(std::string_view input, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = input.find(separator); end != std::string_view::npos; end = input.find(separator)) {
    parts.push_back(input.substr(0, end));
    input.remove_prefix(end + 1);
  }
  parts.push_back(input);
  return parts;
}

std::string wrapped(std::string_view sentence, std::size_t width) {
  std::string lines;
  for (std::size_t used = 0; const std::string_view word : split(sentence, ' ')) {
    if (word.data() != sentence.data()) {
      const bool fits = used + 1 + word.size() <= width;
      lines += fits ? ' ' : '\n';
      used = fits ? used + 1 : 0;
    }
    lines += word;
    used += word.size();
  }
  return lines;
}

std::string printable(std::string_view input) {
  std::string result;
  while (!input.empty()) {
    const std::size_t length = printable_length(input);
    result += length > 0 ? input.substr(0, length) : "?";
    input.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  const auto best = std::min_element(candidates.begin(), candidates.end(), [word](auto left, auto right) {
    return edit_distance(word, left) < edit_distance(word, right);
  });
  return best == candidates.end() ? std::string_view{} : *best;
}

}  // namespace ringside
