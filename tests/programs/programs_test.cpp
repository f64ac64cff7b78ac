// Real programs under the real layer, driven as a player would.
#include <doctest/doctest.h>

#include <csignal>

#include "overlay/palette.hpp"
#include "sampler/base/text.hpp"
#include "tests/layer/rig.hpp"
#include "tests/support/display.hpp"
#include "tests/support/skip.hpp"
#include "tests/support/weston.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

struct Desk : Rig {
  Desk() : Rig(Driver::lavapipe) {
    settings("opacity=1");
    environment["DISPLAY"] = display.name();
    xdotool({"mousemove", "250", "250"});  // with no window manager, the focus follows the pointer
  }

  void xdotool(Words words) const {
    words.insert(words.begin(), "xdotool");
    REQUIRE(run(words, {{"DISPLAY", display.name()}}).exit_code == 0);
  }

  void hotkey(const std::string& letter) const { xdotool({"key", "ctrl+shift+" + letter}); }

  // No program here has a stretch of the HUD's background colour.
  bool hud_is_on_screen() const {
    const auto channel = [](int shift) { return static_cast<char>(overlay::palette::background >> shift); };
    const std::string pixel{channel(16), channel(8), channel(0)};
    const std::string screen = run({"xwd", "-root", "-silent", "-display", display.name()}).out;
    int count = 0;
    for (auto at = screen.find(pixel); at != std::string::npos; at = screen.find(pixel, at + 1)) ++count;
    return count > 2000;
  }

  std::string jq(const std::string& json, const std::string& query) const {
    write_file(folder / "answer.json", json);
    return run({"jq", "-j", query, folder / "answer.json"}).out;
  }

  std::string state(const std::string& query) const { return jq(ctl({"--json"}).out, query); }

  void await(const std::string& condition) const {
    REQUIRE_MESSAGE(eventually([&] { return state(condition) == "true"; }), condition, " in ", ctl({}).out);
  }

  void play_some_frames() const { await(text(".[0].frames > {} + 30", state(".[0].frames"))); }

  void check_report(const std::string& path) const {
    const Outcome report = run({ringside_program(), "report", path, "--json"});
    INFO(report.out.substr(0, 1000), report.err);
    CHECK(jq(report.out, ".frames > 10 and .fps.mean > 0 and .queues[0].busy_percent > 0") == "true");
  }

  void check_main_job(const Words& command) const {
    const Process game(command, environment);
    REQUIRE_MESSAGE(eventually([this] { return hud_is_on_screen(); }), game.err());
    await(".[0].frames > 10");
    for (const bool shown : {false, true}) {
      hotkey("o");
      REQUIRE(eventually([&] { return hud_is_on_screen() == shown; }));
    }
    hotkey("k");
    await(".[0].capture.state == \"recording\"");
    play_some_frames();
    hotkey("k");
    await(".[0].capture.state == \"saved\"");
    check_report(state(".[0].capture.path"));
    CHECK_FALSE(contains(game.err(), "ringside:"));
  }

  Display display{640, 640};
};

}  // namespace

TEST_CASE("vkcube shows the HUD, and its hotkeys toggle it and record") { Desk().check_main_job({"vkcube"}); }

TEST_CASE("so does a Direct3D 12 program") {
  if (!lacks_program("vkd3d-gears")) Desk().check_main_job({"vkd3d-gears"});
}

TEST_CASE("so does an OpenGL program on Zink") {
  if (lacks_program("glxgears")) return;
  Desk().check_main_job({"env", "LIBGL_ALWAYS_SOFTWARE=1", "MESA_LOADER_DRIVER_OVERRIDE=zink",
                         "GALLIUM_DRIVER=zink", "glxgears"});
}

TEST_CASE("so does a Wayland program") {
  if (lacks_program("weston")) return;
  // Newer releases have one vkcube for every window system.
  Words cube =
      fs::exists("/usr/bin/vkcube-wayland") ? Words{"vkcube-wayland"} : Words{"vkcube", "--wsi", "wayland"};
  Desk desk;
  const Weston weston(desk.display);
  for (const auto& [name, value] : weston.environment()) desk.environment[name] = value;
  desk.check_main_job(cube);
  cube.insert(cube.end(), {"--c", "20"});
  const Outcome ended = run(cube, desk.environment);
  CHECK(ended.exit_code == 0);
}

TEST_CASE("of two games, the one with the focus takes the hotkey") {
  Desk desk;
  const Process first({"vkcube"}, desk.environment);
  desk.await(".[0].frames > 10");
  const Process in_front({"vkcube"}, desk.environment);
  desk.await("length == 2 and all(.frames > 10)");
  desk.hotkey("o");
  desk.hotkey("p");
  const auto of = [](const Process& game) { return text(".[] | select(.pid == {}) | ", game.pid()); };
  desk.await(of(in_front) + "(.visible | not) and .preset == \"detailed\"");
  CHECK(desk.state(of(first) + ".visible and .preset == \"default\"") == "true");

  CHECK(desk.ctl({"hide"}).exit_code == 1);
  CHECK(desk.ctl({"hide", "--game", std::to_string(first.pid())}).exit_code == 0);
  CHECK(desk.state("any(.visible)") == "false");
}

TEST_CASE("ctl records, marks and saves in a running game") {
  Desk desk;
  Process game({"vkcube"}, desk.environment);
  desk.await(".[0].frames > 30");
  const std::string timed = desk.folder / "new folder/timed.zst", marked = desk.folder / "marked.zst",
                    recent = desk.folder / "recent.zst";

  CHECK(contains(desk.ctl({"capture", timed, "--delay", "200ms", "--duration", "1", "--wait"}).out,
                 "saved to " + timed));
  const Recording recording = read_recording(timed);
  REQUIRE_FALSE(recording.frames.empty());
  CHECK(recording.frames.back().begin - recording.frames.front().end <= second);

  CHECK(contains(desk.ctl({"capture", marked}).out, "recording for"));
  CHECK(desk.ctl({"mark", "boss \"1\""}).exit_code == 0);
  desk.play_some_frames();
  CHECK(contains(desk.ctl({"save", recent}).out, "saved to " + recent));
  CHECK(contains(desk.ctl({"stop"}).out, "saved to " + marked));
  for (const std::string& path : {marked, recent}) {
    desk.check_report(path);
    CHECK(read_recording(path).marks.at(0).name == "boss \"1\"");
  }

  for (const char* verb : {"capture", "save"}) {
    const Outcome refused = desk.ctl({verb, marked + "/inside a file"});
    CHECK(refused.exit_code == 1);
    CHECK(contains(refused.err, marked));
  }
  desk.hotkey("j");
  desk.hotkey("l");
  desk.await(".[0].frozen and .[0].last_30_s.state == \"saved\"");

  game.send_signal(SIGSTOP);
  CHECK(contains(desk.ctl({"hide"}).err, "if it is paused, resume it"));
  game.send_signal(SIGKILL);
  game.wait();
  CHECK(desk.state("length") == "0");
}

TEST_CASE("a Wine game is known by its .exe, for its settings and its captures") {
  Desk desk;
  write_file(desk.folder / "config/ringside/ringside.conf",
             "postion=top-right\r\n[my game.exe]\r\nvisible=false\r\n");
  const auto as_wine_does = [](const char* path, const char* frames) {
    return Words{"bash", "-c", R"(exec -a "$0" vkcube --c "$1")", path, frames};
  };
  const Process game(as_wine_does("C:\\Program Files\\My Game.exe", "1000000"), desk.environment);
  desk.await(".[0] | .frames > 10 and .game == \"My Game.exe\" and (.visible | not)");
  CHECK(contains(desk.jq(desk.ctl({"save", "--json"}).out, ".[0].last_30_s.path"), "/captures/My"));
  const std::string messages = game.err();
  CHECK(contains(messages, "ringside.conf:1: 'postion' is not a setting; did you mean position?"));
  CHECK(messages.find("postion") == messages.rfind("postion"));

  desk.capture();
  CHECK(run(as_wine_does("C:\\EpicGamesLauncher.exe", "30"), desk.environment).exit_code == 0);
  CHECK_FALSE(fs::exists(desk.capture_path()));
}
