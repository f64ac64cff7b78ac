#include "capture/report/report.hpp"
#include "capture/report/sections.hpp"
#include "sampler/base/text.hpp"

namespace ringside {

std::string text_report(const Summary& summary) {
  using namespace report;
  constexpr std::size_t most_hitches = 20;
  std::string out = printable(title(summary)) + "\n";
  if (const std::string line = byline(summary); !line.empty()) out += printable(line) + "\n";
  for (const std::string& warning : warnings(summary)) out += text("Note: {}\n", printable(warning));
  for (const Table& table :
       {frame_rate_table(summary), frame_time_table(summary), verdict_table(summary),
        hitch_table(summary, most_hitches), queue_table(summary), series_table(summary, SeriesGroup::engine),
        series_table(summary, SeriesGroup::sensor), series_table(summary, SeriesGroup::oa),
        series_table(summary, SeriesGroup::oa_range), mark_table(summary), cost_table(summary)}) {
    if (!is_blank(table)) out += "\n" + to_text(table);
  }
  return out;
}

}  // namespace ringside
