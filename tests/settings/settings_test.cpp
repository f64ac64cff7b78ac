#include <doctest/doctest.h>
#include <sys/stat.h>

#include <clocale>
#include <cstdlib>

#include "layer/settings/game_name.hpp"
#include "layer/settings/parser.hpp"
#include "layer/settings/table.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

using namespace ringside;
using namespace ringside::test;
using namespace std::string_view_literals;

namespace {

ParsedSettings parse(std::string_view file, std::string_view overrides = {},
                     std::string_view game = "game.exe") {
  return parse_settings({game, "ringside.conf", file, overrides});
}

Settings clean(std::string_view file, std::string_view overrides = {}, std::string_view game = "game.exe") {
  const ParsedSettings parsed = parse(file, overrides, game);
  CHECK(parsed.mistakes == Words{});
  return parsed.settings;
}

std::string every_value(Settings settings) {
  std::string file;
  for (const Setting& setting : setting_table()) {
    file.append(setting.key).append("=" + current_value(setting.field(settings)) + "\n");
  }
  return file;
}

std::string version1() { return read_file(source_tree() / "tests/settings/version1.conf"); }

}  // namespace

TEST_CASE("a version 1 file keeps its meaning") {
  const Settings settings = clean(version1());
  CHECK_FALSE(settings.visible);
  CHECK(settings.hud.preset == Preset::minimal);
  CHECK(settings.position == Position::bottom_right);
  CHECK(settings.hud.scale == 1.5F);
  CHECK(settings.hud.opacity == 0.25F);
  CHECK(settings.color_space == ColorSpace::hdr10);
  CHECK(settings.hdr_white == 400);
  CHECK(settings.hud.timeline_frames == 8);
  CHECK_FALSE(settings.hud.clients.by_process);
  CHECK(settings.hud.clients.hide_idle);
  CHECK(settings.hud.clients.numbers_on_bars);
  CHECK(settings.hud.clients.order == ClientOrder::client_id);
  CHECK(settings.capture == "/captures/always.jsonl.zst");
  CHECK(settings.capture_folder == "/captures");
  CHECK(settings.capture_delay == 5 * second);
  CHECK(settings.capture_duration == 120 * second);
  CHECK(settings.recorder == RecorderMode::always);
  CHECK(settings.detail == Detail::full);
  CHECK(settings.sensors.slow_sensors);
  CHECK(settings.sensors.oa_set == "RenderBasic");
  CHECK(settings.sensors.oa_metrics == Words{"GpuBusy", "EuActive"});
  CHECK(settings.hotkeys.hud == Hotkey{Hotkey::shift, 0xffc9});
  CHECK(settings.hotkeys.capture == Hotkey{Hotkey::alt, 'c'});
  CHECK(settings.hotkeys.preset == Hotkey{Hotkey::super, 0xff55});
  CHECK(settings.hotkeys.save == Hotkey{Hotkey::ctrl, '1'});
  CHECK(settings.hotkeys.freeze.keysym == 0);
  CHECK(clean(version1(), "", "other").hud.preset == Preset::timeline);
}

TEST_CASE("what is shown of a setting reads back the same") {
  for (const Settings& settings : {Settings{}, clean(version1())}) {
    CHECK(every_value(clean(every_value(settings))) == every_value(settings));
  }
}

TEST_CASE("the variable beats the game's section, which beats the general part, key by key") {
  const Settings settings =
      clean("[GAME]\nscale=2\nopacity=0.5\n[other.exe]\nvisible=no\n[general]\nscale=3\nhdr_white=100\n",
            "opacity=1");
  CHECK(settings.hud.scale == 2);
  CHECK(settings.hud.opacity == 1);
  CHECK(settings.hdr_white == 100);
  CHECK(settings.visible);
  const std::string long_name = std::string(70, 'x') + ".exe";
  CHECK(clean("[" + long_name + "]\nscale=2", "", long_name).hud.scale == 2);
}

TEST_CASE("a file as people save it reads like a clean one") {
  const std::string expected =
      every_value(clean("scale=1.5\nposition=top-right\n[game.exe]\nvisible=false\n"));
  for (const char* file :
       {"\xef\xbb\xbf# mine\r\nscale=1.5\r\n\r\nposition=top-right\r\n[game.exe]\r\nvisible=false",
        "scale=1.5\rposition=top-right\r[game.exe]\rvisible=false\r",
        "Scale\u00a0= 1,5\n\tPOSITION: Top_Right\n  [ Game.EXE ]\n    visible = No\n",
        "scale=150% # larger\nposition=\"top right\" ; there\n[game] ; it\nvisible='0'\n"}) {
    CAPTURE(file);
    CHECK(every_value(clean(file)) == expected);
  }
  CHECK(clean("capture_folder=\"/a ;b #c\"").capture_folder == "/a ;b #c");
  CHECK(clean("capture_folder=/" + std::string(4000, 'x')).capture_folder.size() == 4001);
  CHECK(clean("ignore=\"a b.exe\", \"c\"").ignore == Words{"a b.exe", "c"});
}

TEST_CASE("lists and paths fit in the variable") {
  const Settings settings =
      clean("",
            "oa_metrics=GpuBusy,EuActive, "
            "capture=\"/a,b=c\",capture_folder=/d,e,scale=1,5,,hotkey_hud=Alt+=,visible=0,");
  CHECK(settings.sensors.oa_metrics == Words{"GpuBusy", "EuActive"});
  CHECK(settings.capture == "/a,b=c");
  CHECK(settings.capture_folder == "/d,e");
  CHECK(settings.hud.scale == 1.5F);
  CHECK(settings.hotkeys.hud == Hotkey{Hotkey::alt, '='});
  CHECK_FALSE(settings.visible);
}

TEST_CASE("a mistake is named once, with advice, and changes nothing") {
  const std::pair<const char*, const char*> cases[] = {
      {"postion=top-right", "'postion' is not a setting; did you mean position?"},
      {"position=top-rigth", "did you mean top-right?"},
      {"visible=flase", "did you mean false?"},
      {"visible", "write visible=VALUE"},
      {"scale=nan", "write a number"},
      {"scale=inf", "write a number"},
      {"scale=", "write a number"},
      {"scale=2x", "write a number"},
      {"scale=1e9", "did you mean 4?"},
      {"opacity=-1", "did you mean 0?"},
      {"timeline_frames=2.9", "did you mean 3?"},
      {"capture_delay=-1", "write seconds"},
      {"capture_delay=nan", "write seconds"},
      {"capture_duration=1e300", "write seconds"},
      {"capture_duration=1,000", "thousands"},
      {"capture=true", "begins with /"},
      {"hotkey_hud=Crtl+O", "did you mean Ctrl?"},
      {"hotkey_hud=Ctrl+Hom", "did you mean Home?"},
      {"hotkey_hud=Ctrl+Shift", "end it with a key"}};
  for (const auto& [line, advice] : cases) {
    for (const ParsedSettings& parsed : {parse(std::string("\n") + line + "\nhdr_white=100"),
                                         parse("", std::string(line) + ",hdr_white=100")}) {
      REQUIRE(parsed.mistakes.size() == 1);
      const std::string& message = parsed.mistakes[0];
      CAPTURE(message);
      CHECK(contains(message, advice));
      CHECK((message.starts_with("ringside.conf:2: ") || message.starts_with("RINGSIDE_CONFIG: ")));
      CHECK(every_value(parsed.settings) == every_value({.hdr_white = 100}));
    }
  }
}

TEST_CASE("a file that cannot be used says why") {
  const auto only_mistake = [](std::string_view file) {
    const ParsedSettings parsed = parse(file);
    CHECK(parsed.settings.hud.scale == 1);
    return parsed.mistakes.size() == 1 ? parsed.mistakes[0] : "";
  };
  CHECK(contains(only_mistake("\xff\xfes\0c\0"sv), "UTF-8"));
  CHECK(contains(only_mistake("scale=2\n" + std::string(largest_settings_file, '\n')), "over 1 MB"));
  CHECK(contains(only_mistake("scale=2" + std::string(100'000, ' ') + "#"), "the line is over"));
  CHECK(contains(only_mistake("[other.exe\nscale=2"), "end its name with ]"));
  CHECK(contains(only_mistake("version=2"), "newer Ringside"));
  CHECK(contains(only_mistake("hotkey_save=shift+control+o"),
                 "hotkey_hud and hotkey_save are both Ctrl+Shift+O"));
}

TEST_CASE("the game's name is its .exe under Wine") {
  CHECK(game_name("/usr/bin/vkcube\0--c\0a.exe\0"sv) == "vkcube");
  CHECK(game_name("Z:\\Program Files (x86)\\A Long Name - Remastered.exe\0-dx11\0\0\0"sv) ==
        "A Long Name - Remastered.exe");
  CHECK(game_name("/proton/wine64-preloader\0/proton/wine64\0/games/Game.EXE\0b.exe\0"sv) == "Game.EXE");
  CHECK(game_name("/opt/heroic --type=gpu-process --dir=/a/b\0"sv) == "heroic");
  CHECK(game_name("").empty());
}

TEST_CASE("the ignore list can be extended and replaced") {
  CHECK(clean("", "", "epicgameslauncher.exe").ignored);
  CHECK(clean("", "", "gamescope").ignored);
  CHECK_FALSE(clean("").ignored);
  CHECK(clean("also_ignore=a, Game").ignored);
  CHECK(clean("also_ignore=a", "", "gamescope").ignored);
  CHECK_FALSE(clean("[gamescope]\nignore=", "", "gamescope").ignored);
}

TEST_CASE("a process finds its own settings, whatever its locale") {
  const TempFolder home;
  setenv("HOME", home.path().c_str(), 1);
  unsetenv("XDG_CONFIG_HOME");
  setenv("RINGSIDE_CONFIG", "visible=false", 1);
  setenv("RINGSIDE_CAPTURE", "/a,b=c.zst", 1);
  const std::string file = home / ".config/ringside/ringside.conf";
  write_file(file, "[test_settings]\nscale=1.5\ncapture_folder=~/runs\n");
  std::setlocale(LC_ALL, "de_DE.UTF-8");
  const Settings settings = load_settings();
  std::setlocale(LC_ALL, "C");
  CHECK(settings.game == "test_settings");
  CHECK(settings.hud.scale == 1.5F);
  CHECK(settings.capture_folder == home / "runs");
  CHECK(settings.capture == "/a,b=c.zst");
  CHECK_FALSE(settings.visible);

  fs::remove(file);
  REQUIRE(mkfifo(file.c_str(), 0600) == 0);
  CHECK(load_settings().hud.scale == 1);
  unsetenv("HOME");
  CHECK_FALSE(load_settings().visible);
}
