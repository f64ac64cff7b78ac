#include "capture/import/cells.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace ringside {
namespace {

constexpr std::size_t longest_number = 48, most_cells = 4096;
constexpr std::array<std::string_view, 5> spacers{" ", "'", "\u00a0", "\u202f", "\u2019"};
constexpr std::string_view minus_sign = "\u2212";  // of Swedish and Finnish spreadsheets, among others
constexpr auto npos = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string_view unpadded(std::string_view cell) {
  while (!cell.empty() && cell.front() == ' ') cell.remove_prefix(1);
  while (!cell.empty() && cell.back() == ' ') cell.remove_suffix(1);
  return cell;
}

std::size_t closing_quote(std::string_view line, std::size_t opening) {
  std::size_t quote = line.find('"', opening + 1);
  while (quote != npos && line.substr(quote).starts_with("\"\"")) quote = line.find('"', quote + 2);
  return quote;
}

std::optional<double> parse_plain(std::string_view digits) {
  double number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end() && std::isfinite(number) ? std::optional(number)
                                                                              : std::nullopt;
}

// The length of the thousands separator that `rest` begins with, if exactly three digits follow it.
std::size_t grouping_at(std::string_view rest, char group_mark) {
  std::size_t length = rest.front() == group_mark ? 1 : 0;
  for (const std::string_view spacer : spacers)
    if (rest.starts_with(spacer)) length = spacer.size();
  const auto digits = std::find_if_not(rest.begin() + length, rest.end(), is_digit) - (rest.begin() + length);
  return digits == 3 ? length : 0;
}

}  // namespace

void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  for (std::size_t begin = 0; begin <= line.size() && cells.size() < most_cells;) {
    while (begin < line.size() && line[begin] == ' ') ++begin;
    const std::size_t quote = begin < line.size() && line[begin] == '"' ? closing_quote(line, begin) : npos;
    std::size_t end = quote == npos ? begin : quote;
    while (end < line.size() && line[end] != separator) ++end;
    cells.push_back(unpadded(quote == npos ? line.substr(begin, end - begin)
                                           : line.substr(begin + 1, quote - begin - 1)));
    begin = end + 1;
  }
}

char decimal_mark_in(std::string_view cell) {
  if (cell.find_first_of(".,") == npos) return 0;
  const bool point = parse_number(cell, '.').has_value(), comma = parse_number(cell, ',').has_value();
  if (point == comma) return 0;
  return point ? '.' : ',';
}

std::optional<double> parse_number(std::string_view cell, char decimal_mark) {
  if (decimal_mark == '.')
    if (const auto number = parse_plain(cell)) return number;
  if (cell.size() > longest_number) return std::nullopt;

  const char group_mark = decimal_mark == '.' ? ',' : '.';
  std::array<char, longest_number> plain{};
  std::size_t length = 0, group = 0;  // `group` counts the digits since the last separator
  bool in_fraction = false, nonzero = false;
  if (cell.starts_with('+')) {
    cell.remove_prefix(1);
  } else if (cell.starts_with(minus_sign)) {
    cell.remove_prefix(minus_sign.size());
    plain[length++] = '-';
  }
  while (!cell.empty()) {
    const char letter = cell.front();
    const bool may_group = !is_digit(letter) && nonzero && !in_fraction && group <= 3;
    if (const std::size_t skipped = may_group ? grouping_at(cell, group_mark) : 0) {
      cell.remove_prefix(skipped);
      group = 0;
      continue;
    }
    if (letter == group_mark) return std::nullopt;
    group += is_digit(letter);
    nonzero |= is_digit(letter) && letter != '0';
    in_fraction |= letter == decimal_mark;
    plain[length++] = letter == decimal_mark ? '.' : letter;
    cell.remove_prefix(1);
  }
  return parse_plain({plain.data(), length});
}

}  // namespace ringside
