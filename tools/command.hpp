#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace ringside::tools {

// A flag ("-n,--count") or a positional argument ("FILE"), and the variable that it fills.
struct Option {
  using Target =
      std::variant<bool*, std::int64_t*, double*, std::string*, std::vector<std::string>*,
                   std::optional<std::int64_t>*, std::optional<double>*, std::optional<std::string>*>;
  std::string names;
  Target target;
  std::string help;
  std::string value_name;            // "MS"
  std::vector<std::string> choices;  // the only values allowed, if any
  bool required = false;
};

// A subcommand, as data: the parser, the help, the man page and the completions all come from this.
// Each file commands/<name>.cpp defines `Command <name>_command()`, and the build lists them.
struct Command {
  std::string name, summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  // Returns the exit code. An exception's message is printed, and the exit code is then 1.
  // It keeps the options' variables alive, usually by holding a shared_ptr to them.
  std::function<int()> run;
  std::vector<Command> subcommands;
};

std::vector<Command> all_commands();
Command whole_program();  // `ringside`, with all of them

// Parses the arguments and runs what they name.
int run_command_line(const Command& program, int argc, char** argv);

}  // namespace ringside::tools
