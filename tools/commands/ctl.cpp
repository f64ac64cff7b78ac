#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "layer/control/protocol.hpp"
#include "layer/settings/values.hpp"
#include "sampler/base/text.hpp"
#include "tools/command.hpp"
#include "tools/ctl/listing.hpp"
#include "tools/ctl/order.hpp"

namespace ringside::tools {
namespace {

using Action = Request::Action;

struct Arguments {
  std::string game, preset, file, delay, duration, mark;
  bool all = false, json = false, toggle = false, wait = false;
};

Nanos duration_option(std::string_view name, const std::string& value) {
  try {
    return value.empty() ? 0 : parse_duration(value);
  } catch (const std::invalid_argument& advice) {
    throw std::runtime_error(text("{} {}: {}", name, value, advice.what()));
  }
}

Request make_request(Action action, const Arguments& arguments) {
  Request request{
      .action = arguments.toggle ? Action::toggle_capture : action,
      .capture = {arguments.file.empty() ? "" : std::filesystem::absolute(arguments.file).string(),
                  duration_option("--delay", arguments.delay),
                  duration_option("--duration", arguments.duration)},
      .mark = arguments.mark};
  if (!arguments.preset.empty()) {
    request.action = Action::set_preset;
    assign(Choice(request.preset, preset_names), arguments.preset);
  }
  if (request.capture.path.size() > control::longest_path)
    throw std::runtime_error("the path is too long; use a shorter one");
  if (action == Action::mark && (request.mark.empty() || request.mark.size() > control::longest_mark)) {
    throw std::runtime_error(text("give the mark a name of 1 to {} bytes", control::longest_mark));
  }
  return request;
}

void print(const std::vector<Game>& games, const Arguments& arguments) {
  std::fputs((arguments.json ? as_json(games) : as_text(games)).c_str(), stdout);
}

int list(const Arguments& arguments) {
  std::vector<Game> games = running_games();
  if (!arguments.game.empty()) games = choose(games, arguments.game, true);
  print(games, arguments);
  if (games.empty() && !arguments.json) {
    std::puts("No game is running with Ringside. Start one with RINGSIDE=1 or `ringside run`.");
  }
  return 0;
}

int order(Action action, const Arguments& arguments) {
  const Request request = make_request(action, arguments);
  std::vector<Game> games = choose(running_games(), arguments.game, arguments.all);
  carry_out(games, request, arguments.wait);
  std::string failures;
  for (const Game& game : games) {
    if (!game.problem.empty())
      failures += text("{}{}: {}", failures.empty() ? "" : "\n", game.title(), game.problem);
  }
  if (!arguments.json) std::erase_if(games, [](const Game& game) { return !game.problem.empty(); });
  print(games, arguments);
  if (!failures.empty()) throw std::runtime_error(failures);
  return 0;
}

}  // namespace

Command ctl_command() {
  const auto arguments = std::make_shared<Arguments>();
  const std::vector<Option> common{
      {"-g,--game", &arguments->game, "The game's name or PID, when several are running", "GAME"},
      {"--all", &arguments->all, "Act on every running game"},
      {"--json", &arguments->json, "Print the games' state as JSON"}};
  const auto verb = [&](const std::string& name, const std::string& summary, Action action,
                        const std::string& example, std::vector<Option> options = {}) {
    options.insert(options.end(), common.begin(), common.end());
    return Command{name, summary, {"ringside ctl " + example}, options, [=] {
                     return action == Action::status ? list(*arguments) : order(action, *arguments);
                   }};
  };
  const Option file{"FILE", &arguments->file, "Where to write; by default a new file in the captures folder",
                    "FILE"};
  return {
      .name = "ctl",
      .summary = "List running games, and do what the hotkeys do",
      .examples = {"ringside ctl", "ringside ctl capture --delay 5 --duration 60",
                   "ringside ctl hide --game vkcube"},
      .options = common,
      .run = [arguments] { return list(*arguments); },
      .subcommands = {
          verb("list", "List the running games", Action::status, "list --json"),
          verb("show", "Show the HUD", Action::show_hud, "show"),
          verb("hide", "Hide the HUD", Action::hide_hud, "hide --all"),
          verb("toggle", "Show or hide the HUD", Action::toggle_hud, "toggle --game game.exe"),
          verb("preset", "Switch to a preset, or to the next one", Action::next_preset, "preset detailed",
               {{"PRESET",
                 &arguments->preset,
                 "The preset",
                 "PRESET",
                 {preset_names.begin(), preset_names.end()}}}),
          verb("freeze", "Freeze or release the timeline", Action::toggle_freeze, "freeze"),
          verb(
              "capture", "Start a capture", Action::start_capture,
              "capture run1.jsonl.zst --delay 5 --duration 2min --wait",
              {file,
               {"--delay", &arguments->delay, "Start after this many seconds, or a time such as 500ms",
                "TIME"},
               {"--duration", &arguments->duration, "Stop after this many seconds, or a time such as 2min",
                "TIME"},
               {"--wait", &arguments->wait, "Return only when the capture has been saved"},
               {"--toggle", &arguments->toggle, "Stop instead if a capture is running, as the hotkey does"}}),
          verb("stop", "Stop the capture and wait for its file", Action::stop_capture, "stop"),
          verb("save", "Save the last 30 s", Action::save_recent, "save stutter.jsonl.zst", {file}),
          verb(
              "mark", "Put a named mark in the capture and the flight recorder", Action::mark,
              "mark 'boss fight'",
              {{.names = "NAME", .target = &arguments->mark, .help = "The mark's name", .required = true}})}};
}

}  // namespace ringside::tools
