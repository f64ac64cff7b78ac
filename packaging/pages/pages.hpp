#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tools/command.hpp"

// Pages and scripts made from the tables in the code, so that they cannot drift from it.
namespace ringside::pages {

// A command with the words that lead to it, as in "ringside ctl mark".
struct Entry {
  std::string path;
  const tools::Command& command;
};
using Entries = std::vector<Entry>;  // each command, followed by its subcommands

Entries flatten(const tools::Command& program);

std::vector<std::string> flags_of(const tools::Option& option);  // none for a positional argument
bool takes_value(const tools::Option& option);
bool repeats(const tools::Option& option);
std::string signature(const tools::Option& option);    // "-g, --game GAME"
std::string explanation(const tools::Option& option);  // with its choices
std::string usage(const Entry& entry);

std::string join(const std::vector<std::string>& words, std::string_view separator);
std::string replace_all(std::string input, std::string_view from, std::string_view to);
std::string sentence(const std::string& words);  // ends in a full stop

inline constexpr std::pair<std::string_view, std::string_view> variables[] = {
    {"RINGSIDE=1", "Turns Ringside on for a game."},
    {"DISABLE_RINGSIDE=1", "Turns it off, whatever else is set."},
    {"RINGSIDE_CONFIG", "Settings that override the file's, as key=value,key=value."},
    {"RINGSIDE_DEBUG=1", "Says on stderr what Ringside is doing."},
    {"RINGSIDE_CONTROL_GROUP",
     "A word that keeps sets of games apart: ctl sees only the games that have the same one."}};

std::string commands_page(const Entries& entries);
std::string settings_page();
std::string metrics_page();
std::string example_settings();
std::string man_page(const Entries& entries);
std::string bash_completion(const Entries& entries);
std::string zsh_completion(const Entries& entries);
std::string fish_completion(const Entries& entries);

}  // namespace ringside::pages
