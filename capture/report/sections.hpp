#pragma once

#include "capture/report/summary.hpp"
#include "capture/report/table.hpp"

// What the text and the HTML report both say. A table with no rows and no footnote is left out.
namespace ringside::report {

std::string title(const Summary& summary);
std::string byline(const Summary& summary);  // the device, the driver and the date
std::vector<std::string> warnings(const Summary& summary);
std::string_view verdict_words(Cause bound_by);  // "GPU"

// The `most` longest, in order of time.
std::vector<Hitch> worst_hitches(const Summary& summary, std::size_t most);
double seconds_into(const Summary& summary, Nanos time);

// A unit in which a series' values are short: MiB or GiB for bytes.
struct Scale {
  std::string unit;
  double divisor = 1;
};
Scale scale_of(std::string_view unit, double largest);
std::string_view label_of(const Series& series);
std::string_view scope_words(Scope scope);  // "whole GPU"
// What tells a series from others of its metric: "render", or "render, 0000:03:00.0" with several GPUs.
std::string qualifier(const Summary& summary, const Series& series);

Table frame_rate_table(const Summary& summary);
Table frame_time_table(const Summary& summary);
Table verdict_table(const Summary& summary);
Table hitch_table(const Summary& summary, std::size_t most);
Table queue_table(const Summary& summary);
Table series_table(const Summary& summary, SeriesGroup group);
Table mark_table(const Summary& summary);
Table cost_table(const Summary& summary);

inline bool is_blank(const Table& table) { return table.rows.empty() && table.footnotes.empty(); }

}  // namespace ringside::report
