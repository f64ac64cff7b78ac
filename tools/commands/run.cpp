#include <unistd.h>

#include <cerrno>
#include <memory>

#include "tools/command.hpp"
#include "tools/launch/cannot_run.hpp"
#include "tools/launch/layer_environment.hpp"
#include "tools/service/relay.hpp"

namespace ringside::tools {

Command run_command() {
  struct Arguments {
    std::string capture;
    std::vector<std::string> program;
  };
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "run",
          .summary = "Run a game with the HUD",
          .examples = {"ringside run -- vkcube", "ringside run --capture cube.jsonl.zst -- vkcube --c 600"},
          .options = {{"--capture", &arguments->capture, "Record from the first frame to exit", "FILE"},
                      {.names = "COMMAND",
                       .target = &arguments->program,
                       .help = "The game and its arguments, after --",
                       .required = true}},
          .run = [arguments]() -> int {
            enable_layer(arguments->capture);
            // The game takes this process over, so its signals and exit code need no passing on.
            service::start_relay();
            std::vector<char*> argv;
            for (std::string& word : arguments->program) argv.push_back(word.data());
            argv.push_back(nullptr);
            execvp(argv[0], argv.data());
            throw cannot_run(argv[0], errno);
          }};
}

}  // namespace ringside::tools
