#include "capture/report/report.hpp"

#include <cstdio>
#include <memory>

#include "sampler/base/text.hpp"
#include "tools/command.hpp"
#include "tools/reading/output_file.hpp"
#include "tools/reading/read_file.hpp"

namespace ringside::tools {
namespace {

struct Arguments {
  std::string file;
  bool json = false;
  std::optional<std::string> page;
};

void write_whole(OutputFile& output, std::string_view content) {
  output.write(content);
  output.commit();
}

int report_on(const Arguments& arguments) {
  const bool page_is_printed = arguments.page && (arguments.page->empty() || *arguments.page == "-");
  if (page_is_printed && arguments.json) {
    throw std::runtime_error("--json and --html cannot share standard output. Name a file after --html.");
  }
  if (arguments.page && !page_is_printed) check_page_name(*arguments.page);
  // Opened first, so that a wrong path shows before a long read.
  std::optional<OutputFile> page;
  if (arguments.page) page.emplace(*arguments.page, std::span(&arguments.file, 1));

  Summariser summariser;
  Plots plots;
  Consumer consumer = summariser.consumer();
  consumer.add = [&](const Batch& batch) {
    summariser.add(batch);
    if (page) plots.add(batch);
  };
  const Summary summary = summariser.finish(read_file(arguments.file, consumer));
  plots.finish();

  if (page) write_whole(*page, html_report(summary, plots));
  if (page && !page_is_printed) std::fputs(text("Wrote {}\n", printable(*arguments.page)).c_str(), stderr);
  if (arguments.json || !page) {
    OutputFile printed("-", {});
    write_whole(printed, arguments.json ? json_report(summary) : text_report(summary));
  }
  return 0;
}

}  // namespace

Command report_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "report",
          .summary = "Sum up a capture or a log: frame times, bottleneck, hitches, queues and sensors",
          .examples = {"ringside report game.jsonl.zst", "ringside report game.jsonl.zst --html game.html",
                       "ringside report mangohud.csv --json | jq .fps"},
          .options = {{.names = "FILE",
                       .target = &arguments->file,
                       .help = "A capture, a job record, or another tool's log or trace; - is standard input",
                       .required = true},
                      {"--json", &arguments->json, "Print JSON instead of text"},
                      {"--html", &arguments->page,
                       "Write one page with plots, which works offline; - is standard output", "PAGE"}},
          .run = [arguments] { return report_on(*arguments); }};
}

}  // namespace ringside::tools
