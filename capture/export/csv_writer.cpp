#include "capture/export/csv_writer.hpp"

#include <charconv>
#include <cmath>

#include "sampler/base/text.hpp"

namespace ringside {

void append_time(std::string& out, Nanos time, Nanos unit) {
  const auto bits = static_cast<std::uint64_t>(time), divisor = static_cast<std::uint64_t>(unit);
  const std::uint64_t size = time < 0 ? 0 - bits : bits;
  char digits[48];
  char* end = digits;
  if (time < 0) *end++ = '-';
  end = std::to_chars(end, digits + 24, size / divisor).ptr;
  if (divisor > 1) {
    // The added unit keeps the fraction's leading zeros, and its 1 makes room for the point.
    char* const point = end;
    end = std::to_chars(end, std::end(digits), size % divisor + divisor).ptr;
    *point = '.';
  }
  out.append(digits, end);
}

std::string inert(std::string_view words) {
  const std::string plain = printable(words);
  const std::size_t first = plain.find_first_not_of(' ');
  const bool is_formula =
      first != std::string::npos && std::string_view("=+-@").find(plain[first]) != std::string::npos;
  return is_formula ? "'" + plain : plain;
}

CsvWriter& CsvWriter::raw(std::string_view cells) {
  out_ += cells;
  out_ += ',';
  return *this;
}

CsvWriter& CsvWriter::words(std::string_view words) {
  const std::string plain = inert(words);
  if (plain.find_first_of(",;|\"") == std::string::npos && !plain.starts_with('#')) return raw(plain);
  out_ += '"';
  for (std::size_t at = 0; at < plain.size(); ++at) {
    out_.append(plain[at] == '"' ? 2 : 1, plain[at]);
    // A spreadsheet set to semicolons ignores these quotes, and would begin a cell here.
    if (plain[at] == ';' && inert(std::string_view(plain).substr(at + 1, 64)).starts_with('\'')) out_ += '\'';
  }
  return raw("\"");
}

CsvWriter& CsvWriter::integer(std::uint64_t number) {
  char digits[24];
  return raw({digits, std::to_chars(digits, std::end(digits), number).ptr});
}

CsvWriter& CsvWriter::number(std::optional<double> number) {
  if (!number || !std::isfinite(*number)) return raw(unknown_);
  if (*number >= 0 && *number < 1e15 && *number == std::floor(*number))
    return integer(static_cast<std::uint64_t>(*number));
  char digits[32];
  return raw({digits, std::to_chars(digits, std::end(digits), static_cast<float>(*number)).ptr});
}

CsvWriter& CsvWriter::time(Nanos time, Nanos unit) {
  if (!known(time)) return raw(unknown_);
  append_time(out_, time, unit);
  out_ += ',';
  return *this;
}

void CsvWriter::end_row() {
  out_.back() = '\n';
  if (out_.size() >= export_block_size) flush();
}

void CsvWriter::flush() {
  sink_(out_);
  out_.clear();
}

}  // namespace ringside
