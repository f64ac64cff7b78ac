#include "capture/export/export.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>

#include "sampler/base/text.hpp"
#include "tools/command.hpp"
#include "tools/reading/output_file.hpp"
#include "tools/reading/read_file.hpp"

namespace ringside::tools {
namespace {

struct Arguments {
  std::string file, output, format, table;
  std::optional<double> from, to;
};

// In the order of CsvTable.
std::vector<std::string> table_names() { return {"frames", "submissions", "queues", "readings", "marks"}; }

std::string format_of(const Arguments& arguments) {
  if (!arguments.format.empty()) return lower_case(arguments.format);
  return lower_case(arguments.output).ends_with(".json") ? "perfetto" : "csv";
}

std::unique_ptr<Exporter> make_exporter(const Arguments& arguments, const Sink& sink) {
  const std::string format = format_of(arguments);
  if (format == "csv") {
    const std::vector<std::string> names = table_names();
    const auto name = std::find(names.begin(), names.end(), lower_case(arguments.table));
    return plain_csv_exporter(
        sink, name == names.end() ? CsvTable::frames : static_cast<CsvTable>(name - names.begin()));
  }
  if (!arguments.table.empty())
    throw std::runtime_error("--table is for --format csv. Leave one of them out.");
  if (format == "mangohud") return mangohud_exporter(sink);
  if (format == "presentmon") return presentmon_exporter(sink);
  return perfetto_exporter(sink);
}

TimeRange range_of(const Arguments& arguments) {
  const auto moment = [](std::optional<double> seconds, Nanos otherwise) -> Nanos {
    if (!seconds) return otherwise;
    if (!(std::abs(*seconds) < 1e9))
      throw std::runtime_error("--from and --to take seconds, such as --from 12.5.");
    return std::llround(*seconds * second);
  };
  const TimeRange range{moment(arguments.from, INT64_MIN), moment(arguments.to, INT64_MAX)};
  if (range.from >= range.to) throw std::runtime_error("--to must be later than --from. Swap them.");
  return range;
}

int export_file(const Arguments& arguments) {
  const TimeRange range = range_of(arguments);
  OutputFile output(arguments.output, {&arguments.file, 1});
  const auto exporter = make_exporter(arguments, [&output](std::string_view bytes) { output.write(bytes); });
  Export job(*exporter, range);
  FileInfo info = read_file(arguments.file, job.consumer());
  job.finish();
  output.commit();

  if (info.cut_off) info.notes.emplace_back("The file is cut off, and was exported up to there.");
  if (job.frames() == 0 && arguments.table.empty())
    info.notes.emplace_back(arguments.from || arguments.to
                                ? "No frame begins in that range. `ringside report` shows the run's length."
                                : "The file has no frames. --table readings exports its sensors.");
  for (const std::string& note : info.notes)
    std::fputs(text("ringside: {}\n", printable(note)).c_str(), stderr);
  return 0;
}

}  // namespace

Command export_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "export",
          .summary = "Convert a capture or a log to CSV, another tool's layout or a Perfetto trace",
          .examples = {"ringside export game.jsonl.zst -o frames.csv",
                       "ringside export game.jsonl.zst --format mangohud -o mangohud.csv",
                       "ringside export game.jsonl.zst --format perfetto --from 60 --to 70 -o trace.json"},
          .options = {{.names = "FILE",
                       .target = &arguments->file,
                       .help = "A capture, a MangoHud log or a PresentMon CSV; - is standard input",
                       .required = true},
                      {"-o,--output", &arguments->output, "Write here instead of to standard output", "FILE"},
                      {"-f,--format",
                       &arguments->format,
                       "The default is csv, or perfetto for an output named .json",
                       "FORMAT",
                       {"csv", "mangohud", "presentmon", "perfetto"}},
                      {"--table", &arguments->table, "What a row of the csv format is; frames by default",
                       "TABLE", table_names()},
                      {"--from", &arguments->from, "Begin this long after the first frame", "SECONDS"},
                      {"--to", &arguments->to, "End this long after the first frame", "SECONDS"}},
          .run = [arguments] { return export_file(*arguments); }};
}

}  // namespace ringside::tools
