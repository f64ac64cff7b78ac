#include <stdexcept>

#include "capture/import/csv_reader.hpp"
#include "capture/import/intel_gpu_top.hpp"
#include "sampler/base/text.hpp"

namespace ringside::intel_gpu_top {
namespace {

constexpr int most_gts = 8, most_members = 16;

struct Column {
  CsvReader::Column place;
  SeriesRef series;
  double factor = 1;
};

bool is_header(const CsvReader::Header& header) {
  return header.has("Freq MHz act") || header.has("Freq GT0 MHz act") || header.has("RCS %") ||
         header.has("RCS/0 %");
}

std::vector<Column> find_columns(const CsvReader& table) {
  std::vector<Column> columns;
  const auto look_for = [&](const std::string& title, const Metric& metric, Scope scope, std::string instance,
                            double factor) {
    if (const auto place = table.column({title}))
      columns.push_back({place, series_of(metric, scope, std::move(instance)), factor});
  };
  for (const Counter& counter : counters) {
    for (int gt = -1; gt < (counter.per_gt ? most_gts : 0); ++gt) {
      look_for(text("{} {} {}", counter.heading, gt < 0 ? "" : text("GT{}", gt), counter.column),
               counter.metric, counter.scope, gt_instance(gt), counter.factor);
    }
  }
  for (const EngineName& engine : engine_names) {
    for (int member = -1; member < most_members; ++member) {
      const std::string suffix = member < 0 ? "" : text("/{}", member);
      for (const EngineCounter& counter : engine_counters) {
        look_for(text("{}{} {}", engine.csv, suffix, counter.column), counter.metric, Scope::gpu,
                 text("{}{}", engine.ours, suffix), 1);
      }
    }
  }
  return columns;
}

void read(Input& input, Import& import) {
  CsvReader table(input, import.info, is_header);
  const std::vector<Column> columns = find_columns(table);
  import.add(run_start(columns.front().series));
  Batch batch;
  while (table.next_row()) {
    batch.time += second;
    batch.readings.clear();
    for (const Column& column : columns) {
      const auto number = table.number(column.place);
      batch.readings.push_back(number ? Reading{column.series, batch.time, *number * column.factor}
                                      : Reading{column.series, batch.time, {}, "the file has no value"});
    }
    import.add(batch);
  }
  if (batch.time == 0) throw std::runtime_error("it has no row under its header. Record for longer.");
  import.info.notes.emplace_back(
      "This CSV has no times, so its rows are taken to be 1 s apart. The JSON form has them.");
}

}  // namespace

std::string translate_engine(std::string_view name, std::string_view EngineName::*from,
                             std::string_view EngineName::*to) {
  for (const EngineName& engine : engine_names) {
    if (!name.starts_with(engine.*from)) continue;
    const std::string_view member = name.substr((engine.*from).size());
    if (member.empty() || member.front() == '/') return text("{}{}", engine.*to, member);
  }
  return std::string(name);
}

SeriesRef series_of(const Metric& metric, Scope scope, std::string instance) {
  return make_series(metric, scope, "intel_gpu_top", {}, std::move(instance));
}

Batch run_start(const SeriesRef& series) { return {.readings = {{series, 0, {}, "needs a second reading"}}}; }

std::string gt_instance(int gt) { return gt > 0 ? text("gt{}", gt) : ""; }

Importer csv_importer() {
  return {"intel_gpu_top CSV", [](std::string_view head) { return CsvReader::has_header(head, is_header); },
          read};
}

}  // namespace ringside::intel_gpu_top
