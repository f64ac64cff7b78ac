#pragma once

#include <optional>
#include <string>

#include "capture/export/exporter.hpp"

namespace ringside {

inline constexpr std::size_t export_block_size = 256 << 10;

// Appends `time` in `unit`s, a power of ten, with every nanosecond kept.
void append_time(std::string& out, Nanos time, Nanos unit);

inline Nanos since(Nanos origin, Nanos time) {
  return known(time) && known(origin) ? time - origin : unknown_time;
}

// Text that a spreadsheet will not run and that cannot steer a terminal. It is not quoted yet.
std::string inert(std::string_view words);

class CsvWriter {
 public:
  explicit CsvWriter(Sink sink, std::string_view unknown = "") : sink_(std::move(sink)), unknown_(unknown) {}

  CsvWriter& raw(std::string_view cells);  // one or several, as they are
  CsvWriter& words(std::string_view words);
  CsvWriter& integer(std::uint64_t number);
  CsvWriter& number(std::optional<double> number);
  CsvWriter& time(Nanos time, Nanos unit);
  void end_row();
  void flush();

 private:
  Sink sink_;
  std::string_view unknown_;
  std::string out_;
};

}  // namespace ringside
