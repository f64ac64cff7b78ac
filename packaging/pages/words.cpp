#include "packaging/pages/pages.hpp"
#include "sampler/base/text.hpp"

namespace ringside::pages {

Entries flatten(const tools::Command& program) {
  Entries entries{{program.name, program}};
  for (const tools::Command& child : program.subcommands) {
    for (const Entry& entry : flatten(child))
      entries.push_back({program.name + " " + entry.path, entry.command});
  }
  return entries;
}

std::vector<std::string> flags_of(const tools::Option& option) {
  std::vector<std::string> flags;
  for (const auto name : split(option.names, ',')) {
    if (name.starts_with('-')) flags.emplace_back(name);
  }
  return flags;
}

bool takes_value(const tools::Option& option) { return !std::holds_alternative<bool*>(option.target); }
bool repeats(const tools::Option& option) {
  return std::holds_alternative<std::vector<std::string>*>(option.target);
}

std::string signature(const tools::Option& option) {
  const auto flags = flags_of(option);
  if (flags.empty()) return option.names + (repeats(option) ? "..." : "");
  return join(flags, ", ") +
         (takes_value(option) ? " " + (option.value_name.empty() ? "VALUE" : option.value_name) : "");
}

std::string explanation(const tools::Option& option) {
  return sentence(option.help) +
         (option.choices.empty() ? "" : " One of " + join(option.choices, ", ") + ".");
}

std::string usage(const Entry& entry) {
  std::string flags, arguments;
  for (const tools::Option& option : entry.command.options) {
    if (flags_of(option).empty()) {
      if (option.names == "COMMAND") arguments += " --";
      arguments += option.required ? " " + signature(option) : " [" + signature(option) + "]";
    } else {
      flags = " [OPTIONS]";
    }
  }
  if (!entry.command.subcommands.empty()) arguments += entry.command.run ? " [COMMAND]" : " COMMAND";
  return entry.path + flags + arguments;
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  std::string result;
  for (const std::string& word : words) result.append(&word == words.data() ? "" : separator).append(word);
  return result;
}

std::string replace_all(std::string input, std::string_view from, std::string_view to) {
  for (auto at = input.find(from); at != std::string::npos; at = input.find(from, at + to.size())) {
    input.replace(at, from.size(), to);
  }
  return input;
}

std::string sentence(const std::string& words) { return words.ends_with('.') ? words : words + "."; }

}  // namespace ringside::pages
