#include "tools/demo/demo.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "tools/command.hpp"
#include "tools/ctl/games.hpp"
#include "tools/launch/layer_environment.hpp"

namespace ringside::tools {
namespace {

bool own_capture_failed() {
  const std::vector<Game> games = running_games();
  return std::any_of(games.begin(), games.end(), [](const Game& game) {
    return game.pid == getpid() && game.status &&
           game.status->recording.state == RecordingStatus::State::failed;
  });
}

}  // namespace

Command demo_command() {
  struct Arguments {
    DemoOptions demo;
    std::string load{load_texts[0].name}, capture;
  };
  const auto arguments = std::make_shared<Arguments>();
  std::vector<std::string> loads;
  loads.reserve(load_texts.size());
  for (const LoadText& load : load_texts) loads.emplace_back(load.name);
  return {
      .name = "demo",
      .summary = "Show the HUD over a small scene whose loads explain each number",
      .examples = {"ringside demo", "ringside demo --load backlog --seconds 8 --screenshot backlog.png"},
      .options = {{"--load", &arguments->load, "The load to start with; keys 1 to 6 switch", "LOAD", loads},
                  {"--seconds", &arguments->demo.seconds, "Stop after this long", "S"},
                  {"--capture", &arguments->capture, "Record from the first frame to exit", "FILE"},
                  {"--screenshot", &arguments->demo.screenshot,
                   "Save the last frame, HUD included, as a PNG; stops after 6 s unless told otherwise",
                   "FILE"}},
      .run = [arguments, loads] {
        DemoOptions& demo = arguments->demo;
        if (demo.seconds && !(*demo.seconds > 0))
          throw std::runtime_error("--seconds must be above 0, as in --seconds 10");
        if (!demo.screenshot.empty() && !demo.seconds) demo.seconds = 6;
        demo.load = static_cast<Load>(std::find(loads.begin(), loads.end(), arguments->load) - loads.begin());
        if (std::getenv("DISABLE_RINGSIDE") != nullptr)
          std::fputs("ringside: DISABLE_RINGSIDE is set, so there is no HUD. Unset it.\n", stderr);
        enable_layer(arguments->capture);
        bool failed = false;
        if (!arguments->capture.empty()) demo.after_last_frame = [&failed] { failed = own_capture_failed(); };
        play_demo(demo);
        std::error_code unusable;  // the layer has said why
        failed |= !arguments->capture.empty() && !std::filesystem::exists(arguments->capture, unusable);
        return failed ? 1 : 0;
      }};
}

}  // namespace ringside::tools
