#include "tools/command.hpp"

int main(int argc, char** argv) {
  using namespace ringside::tools;
  const Command program{
      .name = "ringside",
      .summary = "Shows what each GPU engine is doing in a Vulkan game, and says why a frame was slow.",
      .examples = {"ringside run -- vkcube", "ringside report --help"},
      .subcommands = all_commands()};
  return run_command_line(program, argc, argv);
}
