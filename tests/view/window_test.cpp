// The demo and the viewer as a user runs them, under the validation layer.
#include <doctest/doctest.h>
#include <stb_image.h>

#include <algorithm>

#include "overlay/palette.hpp"
#include "sampler/base/text.hpp"
#include "tests/support/display.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/skip.hpp"
#include "tests/view/scripted_capture.hpp"
#include "tools/reading/read_file.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

struct Picture {
  explicit Picture(const std::string& path) {
    unsigned char* bytes = stbi_load(path.c_str(), &width, &height, nullptr, 4);
    REQUIRE(bytes != nullptr);
    pixels.resize(static_cast<std::size_t>(width) * height);
    std::copy_n(bytes, 4 * pixels.size(), reinterpret_cast<unsigned char*>(pixels.data()));
    stbi_image_free(bytes);
  }
  std::ptrdiff_t count(overlay::Colour colour) const {
    return std::count(pixels.begin(), pixels.end(), colour);
  }

  int width = 0, height = 0;
  std::vector<std::uint32_t> pixels;
};

struct Desktop {
  Display display;
  TempFolder folder;
  Environment environment{
      {"DISPLAY", display.name()},
      {"ASAN_OPTIONS", "detect_leaks=0"},  // lavapipe has leaks of its own
      {"WAYLAND_DISPLAY", {}},
      {"XDG_CONFIG_HOME", folder.path()},
      {"XDG_RUNTIME_DIR", folder.path()},
      {"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"},
      {"VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"}};

  std::string xdotool(Words arguments) const {
    arguments.insert(arguments.begin(), "xdotool");
    return std::string(trim(run(arguments, environment).out));
  }
  std::string window() const { return xdotool({"search", "--onlyvisible", "--name", "^Ringside"}); }
  bool title_becomes(std::string_view part) const {
    return eventually([&] { return contains(xdotool({"getwindowname", window()}), part); });
  }
  void focus() const {
    REQUIRE(eventually([&] { return !window().empty(); }));
    xdotool({"windowfocus", "--sync", window()});
  }
  Picture screen() const {
    run({"import", "-window", window(), "PNG24:" + folder / "screen.png"}, environment);
    return Picture(folder / "screen.png");
  }
};

void check_clean_exit(const Outcome& outcome) {
  INFO(outcome.out, outcome.err);
  CHECK(outcome.exit_code == 0);
  CHECK(!contains(outcome.out + outcome.err, "Validation"));
}

}  // namespace

TEST_CASE_FIXTURE(Desktop, "the viewer plays, steps, jumps, scrubs, zooms and resizes") {
  if (lacks_program("xdotool") || lacks_program("import")) return;
  const std::string path = folder / "game.jsonl.zst";
  write_capture(path, ScriptedGame(), 100 * second, {{20 * second, 80 * millisecond}});
  Process viewer({ringside_program(), "view", path, "--at", "3"}, environment);
  focus();
  CHECK(title_becomes("0:03.000 of 1:40.000, paused"));
  check_clean_exit(run({ringside_program(), "view", path, "--at", "3", "--screenshot", folder / "a.png"}));
  CHECK(eventually([&] { return screen().pixels == Picture(folder / "a.png").pixels; }));

  xdotool({"key", "comma"});
  CHECK(title_becomes("0:02.99"));
  xdotool({"key", "period"});
  CHECK(title_becomes("0:03.00"));
  xdotool({"key", "n"});
  CHECK(title_becomes("0:20.0"));
  xdotool({"mousemove", "--window", window(), "640", "650", "click", "1"});
  CHECK(title_becomes("0:50.000"));
  xdotool({"key", "Up", "Right"});
  CHECK(title_becomes("0:50.500"));

  xdotool({"windowsize", "--sync", window(), "700", "400", "key", "f", "f", "f", "f", "f", "f", "space"});
  CHECK(title_becomes("1:40.000 of 1:40.000, paused at 64x"));
  xdotool({"key", "q"});
  check_clean_exit(viewer.wait());
}

TEST_CASE_FIXTURE(Desktop, "the demo switches loads by key, survives resizing and saves the screen") {
  if (lacks_program("xdotool")) return;
  Process demo({ringside_program(), "demo", "--seconds", "300", "--screenshot", folder / "demo.png"},
               environment);
  focus();
  xdotool({"windowsize", "--sync", window(), "640", "480"});
  for (const auto& [key, load] :
       {std::pair{"2", "gpu"}, {"3", "cpu"}, {"4", "semaphore"}, {"5", "backlog"}, {"6", "hitch"}}) {
    xdotool({"key", key});
    CHECK(title_becomes(load));
  }
  xdotool({"key", "Escape"});
  check_clean_exit(demo.wait());
  const Picture picture(folder / "demo.png");
  CHECK(picture.width == 640);
  CHECK(picture.count(overlay::palette::background) > 640 * 20);  // the caption, in its true colour
}

TEST_CASE_FIXTURE(Desktop, "the demo runs under the layer, and its loads raise the depths that they teach") {
  const auto depths_with = [&](const std::string& load) {
    const std::string capture = folder / (load + ".jsonl.zst");
    Process demo({ringside_program(), "demo", "--load", load, "--capture", capture}, environment);
    focus();
    CHECK(eventually([&] { return screen().count(overlay::palette::gpu_area) > 1000; }));  // the HUD's graph
    xdotool({"key", "q"});
    check_clean_exit(demo.wait());
    std::array<Nanos, 2> waited{};
    tools::read_file(capture, {.add = [&](const Batch& batch) {
                       for (const QueueWindow& window : batch.windows) {
                         waited = {waited[0] + std::max<Nanos>(window.queued, 0),
                                   waited[1] + std::max<Nanos>(window.runnable, 0)};
                       }
                     }});
    return waited;
  };
  if (lacks_program("xdotool") || lacks_program("import")) return;
  const auto held = depths_with("semaphore"), lined_up = depths_with("backlog");
  CHECK(held[0] > held[1]);
  CHECK(lined_up[1] > lined_up[0]);
}

TEST_CASE_FIXTURE(Desktop, "the demo's exit code tells whether its capture was written") {
  const auto exit_code_with = [&](const std::string& capture) {
    return run({ringside_program(), "demo", "--seconds", "2", "--capture", capture}, environment).exit_code;
  };
  CHECK(exit_code_with(folder.path()) == 0);
  CHECK(exit_code_with("/dev/full") == 1);
}

TEST_CASE("the demo refuses a time that is not above 0, and an unknown load") {
  CHECK(contains(run({ringside_program(), "demo", "--seconds", "0"}).err, "above 0"));
  CHECK(contains(run({ringside_program(), "demo", "--load", "heavy"}).err, "semaphore"));
}
