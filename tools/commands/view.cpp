#include <memory>

#include "tools/command.hpp"
#include "tools/view/viewer.hpp"

namespace ringside::tools {

Command view_command() {
  const auto options = std::make_shared<ViewOptions>();
  return {.name = "view",
          .summary = "Replay a capture through the HUD's panels",
          .examples = {"ringside view cube.jsonl.zst",
                       "ringside view cube.jsonl.zst --at 3.2 --screenshot hitch.png"},
          .options = {{.names = "FILE",
                       .target = &options->file,
                       .help = "A capture, or any file that report reads",
                       .required = true},
                      {"--at", &options->at, "Start paused, this many seconds in", "S"},
                      {"--screenshot", &options->screenshot,
                       "Save a PNG of that moment, or of the end, and open no window", "FILE"}},
          .run = [options] {
            view(*options);
            return 0;
          }};
}

}  // namespace ringside::tools
