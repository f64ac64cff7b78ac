#include "tools/command.hpp"

namespace ringside::tools {

Command whole_program() {
  return {.name = "ringside",
          .summary = "Shows what each GPU engine is doing in a Vulkan game, and says why a frame was slow.",
          .examples = {"ringside run -- vkcube", "ringside report --help"},
          .subcommands = all_commands()};
}

}  // namespace ringside::tools
