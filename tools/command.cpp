#include "tools/command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "sampler/base/text.hpp"

namespace ringside::tools {
namespace {

constexpr int usage_error = 2;

// CLI11 starts a description at column 30, and leaves it to the terminal to break it in mid-word.
std::string description(std::string_view sentence) { return wrapped(sentence, 50); }

void add_option(CLI::App& app, const Option& option) {
  CLI::Option* added = std::visit(
      [&]<typename Value>(Value* target) {
        if constexpr (std::is_same_v<Value, bool>) {
          return app.add_flag(option.names, *target, description(option.help));
        } else {
          return app.add_option(option.names, *target, description(option.help))
              ->type_name(option.value_name);
        }
      },
      option.target);
  if (!option.choices.empty()) added->check(CLI::IsMember(option.choices, CLI::ignore_case));
  added->required(option.required);
}

void describe(CLI::App& app, const Command& command, const Command*& chosen) {
  for (const Option& option : command.options) add_option(app, option);
  std::string footer = command.examples.size() > 1 ? "Examples:" : "Example:";
  for (const std::string& example : command.examples) footer += "\n  " + example;
  app.footer(footer);
  app.require_subcommand(0, 1);
  app.preparse_callback([&command, &chosen](std::size_t) { chosen = &command; });
  for (const Command& child : command.subcommands) {
    describe(*app.add_subcommand(child.name, description(child.summary)), child, chosen);
  }
}

// CLI11 lists every word that it could not place, last first, and gives no advice.
std::string explain_extra(const CLI::App& app, const Command& command) {
  const std::vector<std::string> extras = app.remaining(true);
  const auto word = std::find_if(extras.begin(), extras.end(), [](auto& extra) { return extra != "--"; });
  if (word == extras.end()) return "there are too many arguments.";
  if (word->starts_with('-')) {
    const bool runs_a_program = !command.options.empty() && command.options.back().names == "COMMAND";
    return text("there is no option {}.{}", *word,
                runs_a_program ? " Put -- before a program that has options of its own." : "");
  }
  if (command.subcommands.empty())
    return text("'{}' is one argument too many. Put quotes round a name with spaces.", *word);
  std::string names;
  for (const Command& child : command.subcommands) names += " " + child.name;
  return text("there is no command '{}'. These are:\n {}", *word, names);
}

int fail(std::string_view program, std::string_view message, int code) {
  std::string lines;
  for (const auto line : split(message, '\n')) lines += printable(line) + "\n";
  std::fputs(text("{}: {}", program, lines).c_str(), stderr);
  return code;
}

}  // namespace

int run_command_line(const Command& program, int argc, char** argv) {
  CLI::App app(description(program.summary), program.name);
  const Command* chosen = &program;
  const auto misuse = [&](std::string_view mistake) {
    return fail(program.name,
                text("{}\nExample: {}\nAdd --help to see the options.", mistake, chosen->examples.at(0)),
                usage_error);
  };
  try {
    app.set_version_flag("--version", program.name + " " RINGSIDE_VERSION);
    describe(app, program, chosen);
    app.parse(argc, argv);
    if (chosen->run) return chosen->run();
    std::fputs(app.help().c_str(), stderr);
    return usage_error;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError&) {
    return misuse(explain_extra(app, *chosen));
  } catch (const CLI::ParseError& error) {
    return misuse(error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(program.name,
                text("cannot use {}: {}. Check the path, its permissions and the free space.",
                     error.path1().string(), error.code().message()),
                1);
  } catch (const std::exception& error) {
    return fail(program.name, error.what(), 1);
  }
}

}  // namespace ringside::tools
