#include <algorithm>

#include "layer/settings/table.hpp"
#include "packaging/pages/pages.hpp"
#include "sampler/base/text.hpp"
#include "sampler/sensors/catalogue.hpp"

namespace ringside::pages {
namespace {

std::string title(std::string_view name, std::string_view source) {
  return text("<!-- Made from {} by `cmake --build build --target pages`. -->\n# {}\n\n", source, name);
}

std::string code(std::string_view words) { return words.empty() ? "" : text("`{}`", words); }

std::string row(const std::vector<std::string>& cells) {
  std::string line = "|";
  for (const std::string& cell : cells)
    line += " " + replace_all(replace_all(cell, "|", "\\|"), "\n", " ") + " |";
  return line + "\n";
}

std::string header(const std::vector<std::string>& cells) {
  return row(cells) + "|" + join(std::vector<std::string>(cells.size(), "---"), "|") + "|\n";
}

std::string describe(const Entry& entry) {
  const tools::Command& command = entry.command;
  const auto depth = std::count(entry.path.begin(), entry.path.end(), ' ');
  std::string page = text("\n{} {}\n\n{}\n\n`{}`\n\n", std::string(depth + 1, '#'), entry.path,
                          sentence(command.summary), usage(entry));
  if (!command.options.empty()) page += header({"Option", "Meaning"});
  for (const tools::Option& option : command.options)
    page += row({code(signature(option)), explanation(option)});
  return page + (command.options.empty() ? "" : "\n") + "```sh\n" + join(command.examples, "\n") + "\n```\n";
}

}  // namespace

std::string commands_page(const Entries& entries) {
  std::string page = title("Commands", "tools/commands/") + "`--help` and `man ringside` say the same.\n\n" +
                     header({"Command", "What it does"});
  for (const tools::Command& command : entries[0].command.subcommands) {
    page += row({text("[`{0}`](#ringside-{0})", command.name), command.summary});
  }
  for (const Entry& entry : std::span(entries).subspan(1)) page += describe(entry);
  return page;
}

std::string settings_page() {
  std::string page =
      title("Settings", "layer/settings/table.cpp") +
      R"(A game reads its settings once, when it starts. Each of these overrides the one before, key by key:

1. The top of `~/.config/ringside/ringside.conf` (or of `$XDG_CONFIG_HOME/ringside/ringside.conf`).
2. The game's section in that file. Its name is the program's, or the `.exe` under Wine and Proton; `ringside ctl` shows it.
3. `RINGSIDE_CONFIG`, with commas between settings. Put a value in quotes if it has a comma before a `=`.

```ini
position=top-right

[Game.exe]
preset=detailed   # a comment
hotkey_hud=Shift+F12
```

```sh
RINGSIDE=1 RINGSIDE_CONFIG=visible=false,oa=RenderBasic,oa_metrics=GpuBusy,EuActive vkcube
```

Letter case does not matter in keys, choices or games' names. An unknown key or a bad value is named on stderr with the nearest valid one, and is skipped. The file is UTF-8, up to 1 MB. An installation has a commented copy of the defaults in `share/doc/ringside/ringside.conf`.
)";
  Settings defaults;
  std::string_view topic;
  for (const Setting& setting : setting_table()) {
    if (std::exchange(topic, setting.topic) != setting.topic) {
      page += text("\n## {}\n\n", topic) + header({"Key", "Default", "Values", "Meaning"});
    }
    const Field field = setting.field(defaults);
    page += row(
        {code(setting.key), code(current_value(field)), allowed_values(field), std::string(setting.help)});
  }
  page += "\n## Environment\n\n" + header({"Variable", "Meaning"});
  for (const auto& [name, meaning] : variables) page += row({code(name), std::string(meaning)});
  return page;
}

std::string metrics_page() {
  const std::vector<SourceKind> kinds = catalogue();
  std::string page =
      title("Metrics", "the catalogue in sampler/") +
      "The sensor readings that the HUD, captures, `top` and `stats` can show. A machine has those that its "
      "sources give; `ringside doctor` lists them. Frame times and queue depths are in [Reading the "
      "HUD](hud.md), "
      "and `ringside metrics list` gives Intel's OA counters.\n\n" +
      header({"Name", "Label", "Unit", "Meaning", "Sources"});
  for (const Metric& metric : metrics_of(kinds)) {
    std::vector<std::string> sources;
    for (const SourceKind& kind : kinds) {
      const auto is_it = [&metric](const Metric& other) { return other.name == metric.name; };
      if (std::any_of(kind.metrics.begin(), kind.metrics.end(), is_it)) sources.push_back(kind.name);
    }
    page += row({code(metric.name), std::string(metric.label), std::string(metric.unit),
                 std::string(metric.description), join(sources, ", ")});
  }
  page += "\n## Sources\n\n" + header({"Source", "What it reads", "Needs"});
  for (const SourceKind& kind : kinds) page += row({kind.name, kind.description, kind.needs});
  return page;
}

}  // namespace ringside::pages
