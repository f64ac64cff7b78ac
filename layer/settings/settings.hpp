#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "layer/settings/hotkey.hpp"
#include "overlay/hud_options.hpp"
#include "sampler/game_sensors.hpp"

namespace ringside {

enum class Position : std::uint8_t {
  top_left,
  top_center,
  top_right,
  bottom_left,
  bottom_center,
  bottom_right
};

// How the HUD's colours are encoded. Automatic goes by the swapchain.
enum class ColorSpace : std::uint8_t { automatic, srgb, hdr10, scrgb };

enum class RecorderMode : std::uint8_t { on, always, off };

// `sampled` measures a share of the frames when measuring all would cost the game too much.
enum class Detail : std::uint8_t { sampled, full };

struct Settings {
  std::string game;      // its name, as its section in the file has it
  bool ignored = false;  // it is on the ignore list

  bool visible = true;
  HudOptions hud;  // its scale multiplies the one that the swapchain's size gives
  Position position = Position::top_left;
  ColorSpace color_space = ColorSpace::automatic;
  float hdr_white = 203;  // nits

  std::string capture;  // a file to record to from the first frame
  std::string capture_folder;
  Nanos capture_delay = 0, capture_duration = 0;
  RecorderMode recorder = RecorderMode::on;

  Detail detail = Detail::sampled;
  SensorOptions sensors;

  Hotkeys hotkeys;

  // Launchers, their embedded browsers, Wine's own programs and compositors.
  std::vector<std::string> ignore{"Amazon Games UI.exe",
                                  "Battle.net.exe",
                                  "CefSharp.BrowserSubprocess.exe",
                                  "EACefSubProcess.exe",
                                  "EADesktop.exe",
                                  "EpicGamesLauncher.exe",
                                  "EpicWebHelper.exe",
                                  "explorer.exe",
                                  "GalaxyClient.exe",
                                  "QtWebEngineProcess.exe",
                                  "REDlauncher.exe",
                                  "SocialClubHelper.exe",
                                  "steam",
                                  "steamwebhelper",
                                  "UbisoftConnect.exe",
                                  "upc.exe",
                                  "UplayWebCore.exe",
                                  "bottles",
                                  "heroic",
                                  "lutris",
                                  "gamescope",
                                  "gnome-shell",
                                  "kwin_wayland",
                                  "kwin_x11",
                                  "monado-service",
                                  "plasmashell",
                                  "sway",
                                  "vrcompositor",
                                  "vrmonitor",
                                  "Xwayland",
                                  "vulkandriverquery"};
  std::vector<std::string> also_ignore;

  int version = 1;  // of the file's format
};

// This process's settings, from the file and the environment. Mistakes are logged and leave the default.
Settings load_settings();

}  // namespace ringside
