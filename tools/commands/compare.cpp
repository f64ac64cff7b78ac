#include <memory>

#include "capture/compare/comparison.hpp"
#include "capture/import/cells.hpp"
#include "sampler/base/text.hpp"
#include "tools/command.hpp"
#include "tools/reading/output_file.hpp"
#include "tools/reading/read_file.hpp"

namespace ringside::tools {
namespace {

constexpr int too_slow = 3;  // 1 is an error, and 2 a wrong command line

struct Arguments {
  std::vector<std::string> files;
  bool json = false;
  std::optional<std::string> page, fail_below;
};

double parse_limit(std::string_view words) {
  std::string_view digits = trim(words);
  if (digits.ends_with('%')) digits.remove_suffix(1);
  const auto limit = parse_number(trim(digits), decimal_mark_in(digits) == ',' ? ',' : '.');
  // 0.95 and 5 are what people type for 95, and would pass every run.
  if (!limit || *limit <= 20 || *limit > 1000)
    throw std::runtime_error(
        text("--fail-below takes a percentage of the first run's frame rate, above 20, not "
             "\"{}\". To fail a run that is 5% slower, give --fail-below 95.",
             words));
  return *limit;
}

int compare(const Arguments& arguments) {
  const bool page_is_printed = arguments.page && (arguments.page->empty() || *arguments.page == "-");
  if (page_is_printed && arguments.json)
    throw std::runtime_error("--json and --html cannot share standard output. Name a file after --html.");
  if (arguments.page && !page_is_printed) check_page_name(*arguments.page);
  if (arguments.files.size() < 2)
    throw std::runtime_error("a comparison needs two files or more. For one, use `ringside report`.");
  Comparison comparison;
  if (arguments.fail_below) comparison.least_percent = parse_limit(*arguments.fail_below);
  std::optional<OutputFile> page;
  if (arguments.page) page.emplace(*arguments.page, arguments.files);

  for (const std::string& file : arguments.files) {
    Summariser summariser;
    comparison.add(file, summariser.finish(read_file(file, summariser.consumer())));
  }
  if (page) {
    page->write(html_comparison(comparison));
    page->commit();
  }
  if (!page_is_printed)
    OutputFile("-", arguments.files)
        .write(arguments.json ? json_comparison(comparison) : text_comparison(comparison));
  return comparison.fails() ? too_slow : 0;
}

}  // namespace

Command compare_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "compare",
          .summary = "Put runs side by side, and tell a real change in frame rate from noise",
          .examples = {"ringside compare before.jsonl.zst after.jsonl.zst",
                       "ringside compare linux.jsonl.zst presentmon.csv --html comparison.html",
                       "ringside compare main.jsonl.zst branch.jsonl.zst --fail-below 95"},
          .options = {{.names = "FILE",
                       .target = &arguments->files,
                       .help = "Captures, MangoHud logs or PresentMon CSVs; the first is the baseline",
                       .required = true},
                      {"--json", &arguments->json, "Print JSON instead of text"},
                      {"--html", &arguments->page,
                       "Also write one page with charts, which works offline; - is standard output", "PAGE"},
                      {"--fail-below", &arguments->fail_below,
                       "Exit with 3 if a run's mean frame rate is under this share of the baseline's, and "
                       "noise does not explain it",
                       "PERCENT"}},
          .run = [arguments] { return compare(*arguments); }};
}

}  // namespace ringside::tools
