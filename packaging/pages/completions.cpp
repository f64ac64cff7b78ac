#include "packaging/pages/pages.hpp"
#include "sampler/base/text.hpp"

namespace ringside::pages {
namespace {

using Words = std::vector<std::string>;

// As all three shells read it, provided that it has no backslash.
std::string shell_word(const std::string& words) { return "'" + replace_all(words, "'", "'\\''") + "'"; }

bool is_path(const tools::Option& option) {
  const std::string name = flags_of(option).empty() ? option.names : option.value_name;
  for (const char* kind : {"FILE", "DIR", "FOLDER", "PAGE", "PATH", "COMMAND"}) {
    if (name.find(kind) != std::string::npos) return true;
  }
  return false;
}

Words paths_of(const Entries& entries) {
  Words paths;
  for (const Entry& entry : entries) paths.push_back(shell_word(entry.path));
  return paths;
}

std::string zsh_function(const std::string& path) { return "_" + replace_all(path, " ", "_"); }

std::string zsh_action(const tools::Option& option) {
  if (option.names == "COMMAND") return "_normal";
  if (!option.choices.empty()) return "(" + join(option.choices, " ") + ")";
  return is_path(option) ? "_files" : " ";
}

Words zsh_specs(const tools::Option& option) {
  if (option.names == "COMMAND") return {"*::command:" + zsh_action(option)};
  const Words flags = flags_of(option);
  if (flags.empty()) return {text("{}:{}:{}", repeats(option) ? "*" : "", option.names, zsh_action(option))};
  Words specs;
  for (const std::string& flag : flags) {
    specs.push_back(text("{}{}[{}]{}", repeats(option) ? "*" : "", flag, replace_all(option.help, "]", "\\]"),
                         takes_value(option) ? ":value:" + zsh_action(option) : ""));
  }
  return specs;
}

}  // namespace

std::string bash_completion(const Entries& entries) {
  std::string cases;
  for (const Entry& entry : entries) {
    Words flags{"--help"}, words;
    std::string values;
    for (const tools::Command& child : entry.command.subcommands) words.push_back(child.name);
    for (const tools::Option& option : entry.command.options) {
      if (flags_of(option).empty()) words.insert(words.end(), option.choices.begin(), option.choices.end());
      for (const std::string& flag : flags_of(option)) {
        flags.push_back(flag);
        if (!takes_value(option)) continue;
        values += text("    {}) words={} ;;\n", shell_word(entry.path + ":" + flag),
                       shell_word(join(option.choices, " ")));
      }
    }
    cases += text("{}    {}*) flags={} words={} ;;\n", values, shell_word(entry.path + ":"),
                  shell_word(join(flags, " ")), shell_word(join(words, " ")));
  }
  return text(R"(_ringside() {{
  local command=ringside word flags='' words='' current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    if [[ $word == -- ]]; then
      [[ $previous == -- ]] && mapfile -t COMPREPLY < <(compgen -c -- "$current")
      return 0
    fi
    case "$command $word" in {}) command+=" $word" ;; esac
  done
  case "$command:$previous" in
{}  esac
  [[ $current == -* ]] && words=$flags
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _ringside ringside
)",
              join(paths_of(entries), " | "), cases);
}

std::string zsh_completion(const Entries& entries) {
  std::string script = "#compdef ringside\n";
  for (const Entry& entry : entries) {
    Words specs{"'--help[Show the options and an example]'"}, children;
    for (const tools::Option& option : entry.command.options) {
      for (const std::string& spec : zsh_specs(option)) specs.push_back(shell_word(spec));
    }
    for (const tools::Command& child : entry.command.subcommands)
      children.push_back(shell_word(child.name + ":" + child.summary));
    const std::string name = zsh_function(entry.path);
    script += text("\n{}() {{\n", name);
    if (children.empty()) {
      script += text("  _arguments -S {}\n}}\n", join(specs, " \\\n    "));
      continue;
    }
    script += text(R"(  local context state state_descr line
  local -A opt_args
  local -a children=({0})
  _arguments {1} ':command:{{_describe command children}}' '*::argument:->child' && return
  [[ $state == child ]] && (($+functions[{2}_$line[1]])) && {2}_$line[1]
}}
)",
                   join(children, "\n    "), join(specs, " \\\n    "), name);
  }
  return script + "\n_ringside \"$@\"\n";
}

std::string fish_completion(const Entries& entries) {
  std::string script = text(R"(function __ringside_at
    set -l command ringside
    for word in (commandline -opc)[2..]
        contains -- "$command $word" {}; and set command "$command $word"
    end
    test "$command" = "$argv"
end
complete -c ringside -f -l help -d 'Show the options and an example'
complete -c ringside -f
)",
                            join(paths_of(entries), " "));
  for (const Entry& entry : entries) {
    const std::string complete = text("complete -c ringside -n '__ringside_at {}'", entry.path);
    for (const tools::Command& child : entry.command.subcommands) {
      script += text("{} -a {} -d {}\n", complete, child.name, shell_word(child.summary));
    }
    for (const tools::Option& option : entry.command.options) {
      script += complete;
      for (const std::string& flag : flags_of(option)) {
        script += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
      }
      if (!flags_of(option).empty() && takes_value(option)) script += is_path(option) ? " -r" : " -x";
      if (!option.choices.empty()) script += " -a " + shell_word(join(option.choices, " "));
      script += text("{} -d {}\n", is_path(option) ? " -F" : "", shell_word(option.help));
    }
  }
  return script;
}

}  // namespace ringside::pages
