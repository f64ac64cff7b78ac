#include "capture/import/columns.hpp"
#include "capture/import/csv_reader.hpp"
#include "capture/import/frame_feed.hpp"
#include "capture/import/frame_logs.hpp"

namespace ringside {
namespace {

bool is_header(const CsvReader::Header& header) { return header.has("frame_time_ms"); }

void read(Input& input, Import& import) {
  CsvReader table(input, import.info, is_header);
  const CsvReader::Column frame_time = table.column({"frame_time_ms"}), begin = table.column({"time_s"});
  const CsvReader::Column index_column = table.column({"frame"});
  std::vector<CsvReader::Column> columns;
  columns.reserve(plain_frame_columns.size());
  // One thread's CPU time, without the others' loads, would make a threaded game look blocked.
  for (const FrameColumn& column : plain_frame_columns)
    columns.push_back(column.field == &Frame::thread_cpu ? std::nullopt : table.column({column.name}));

  FrameFeed feed(import);
  std::uint64_t without_time = 0;
  while (table.next_row()) {
    table.number(index_column);  // refuses a row of totals
    const Nanos duration = table.time(frame_time, millisecond);
    if (duration < 0) {
      ++without_time;
      continue;
    }
    // Smaller differences are a spreadsheet's rounding.
    if (const Nanos time = table.time(begin, second); time > feed.time() + 20 * millisecond)
      feed.skip_to(time);
    Frame& frame = feed.add(duration);
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const Nanos time = table.time(columns[index], millisecond);
      const FrameColumn& column = plain_frame_columns[index];
      if (known(time)) frame.*column.field = column.is_moment ? frame.begin + time : time;
    }
  }
  feed.finish(without_time);
}

}  // namespace

Importer plain_csv_importer() {
  return {"frame CSV", [](std::string_view head) { return CsvReader::has_header(head, is_header); }, read};
}

}  // namespace ringside
