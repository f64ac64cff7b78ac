#include "layer/settings/table.hpp"
#include "packaging/pages/pages.hpp"
#include "sampler/base/text.hpp"

namespace ringside::pages {
namespace {

// One line of text, whatever it begins with.
std::string roff(std::string_view words) {
  std::string line = replace_all(std::string(words), "\\", "\\e");
  for (const auto& [from, to] :
       {std::pair{"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"~", "\\(ti"}, {"\n", " "}}) {
    line = replace_all(line, from, to);
  }
  return (line.starts_with('.') ? "\\&" : "") + line;
}

std::string item(std::string_view name, std::string_view meaning) {
  return text(".TP\n\\fB{}\\fR\n{}\n", roff(name), roff(meaning));
}

std::string examples(const tools::Command& command) {
  std::string page = ".PP\n.RS 4\n.EX\n";
  for (const std::string& example : command.examples) page += roff(example) + "\n";
  return page + ".EE\n.RE\n";
}

}  // namespace

std::string man_page(const Entries& entries) {
  std::string page = text(R"(.\" -*- coding: UTF-8 -*-
.TH RINGSIDE 1 "" "Ringside {}" "User Commands"
.nr HY 0
.nh
.ad l
.SH NAME
ringside \- a see-through HUD for Vulkan games
.SH SYNOPSIS
.B RINGSIDE=1
.I game
.br
.B ringside
.I command
.RI [ options ]
.SH DESCRIPTION
{}
{}.SH COMMANDS
)",
                          RINGSIDE_VERSION, roff(entries[0].command.summary), examples(entries[0].command));
  for (const Entry& entry : std::span(entries).subspan(1)) {
    page += text(".SS {}\n{}\n", roff(usage(entry)), roff(sentence(entry.command.summary)));
    for (const tools::Option& option : entry.command.options)
      page += item(signature(option), explanation(option));
    page += examples(entry.command);
  }
  page += ".SH SETTINGS\nEach is shown with its default.\n";
  Settings defaults;
  for (const Setting& setting : setting_table()) {
    const Field field = setting.field(defaults);
    page += item(text("{}={}", setting.key, current_value(field)),
                 text("{} Values: {}.", setting.help, allowed_values(field)));
  }
  page += ".SH ENVIRONMENT\n";
  for (const auto& [name, meaning] : variables) page += item(name, meaning);
  return page + ".SH FILES\n" +
         item("~/.config/ringside/ringside.conf",
              "Settings, as key=value lines, with a [game.exe] section for each game.") +
         item("~/.local/share/ringside/captures/", "Captures.") +
         item("PREFIX/share/doc/ringside/", "The manual, and a commented ringside.conf to copy.");
}

std::string example_settings() {
  std::string file =
      "# Ringside's settings, with their defaults. Copy this file to ~/.config/ringside/ringside.conf, and "
      "take\n"
      "# the # off the lines that you change.\n";
  Settings defaults;
  std::string_view topic;
  for (const Setting& setting : setting_table()) {
    if (std::exchange(topic, setting.topic) != setting.topic) file += text("\n\n### {}\n", topic);
    const Field field = setting.field(defaults);
    file += text("\n## {}\n## Values: {}\n#{}={}\n", setting.help, allowed_values(field), setting.key,
                 current_value(field));
  }
  return file +
         "\n\n### One game\n\n## Settings after a game's name apply to it alone. `ringside ctl` shows the "
         "name.\n"
         "#[Game.exe]\n#preset=detailed\n";
}

}  // namespace ringside::pages
