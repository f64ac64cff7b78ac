#include "capture/report/report.hpp"

#include <memory>

#include "tools/command.hpp"
#include "tools/reading/read_file.hpp"

namespace ringside::tools {

Command report_command() {
  const auto file = std::make_shared<std::string>();
  const auto json = std::make_shared<bool>();
  return {.name = "report",
          .summary = "Sum up a capture",
          .examples = {"ringside report game.jsonl.zst --json"},
          .options = {{.names = "FILE", .target = file.get(), .help = "A capture", .required = true},
                      {"--json", json.get(), "Print JSON"}},
          .run = [file, json] {
            Summariser summariser;
            std::fputs(json_report(summariser.finish(read_file(*file, summariser.consumer()))).c_str(),
                       stdout);
            return 0;
          }};
}

}  // namespace ringside::tools
