#include <doctest/doctest.h>

#include <algorithm>

#include "overlay/palette.hpp"
#include "overlay/panels/hud_renderer.hpp"
#include "tests/hud/reading.hpp"
#include "tests/hud/scripted_game.hpp"
#include "tests/support/process.hpp"

using namespace ringside;
using State = RecordingStatus::State;

namespace {

constexpr std::array presets{Preset::standard, Preset::detailed, Preset::timeline, Preset::minimal};

struct Hud {
  test::ScriptedGame game;
  SnapshotBuilder builder;
  HudRenderer renderer;
  Snapshot snapshot = game.play(builder, 6 * second);

  void play(Nanos time = second) { snapshot = game.play(builder, time); }
  const HudImage& draw(const HudOptions& options = {}) { return renderer.render(snapshot, options); }

  // Characters beyond ASCII are read as '~', and the dash of an unknown value as '-'.
  bool shows(std::string_view words, const HudOptions& options = {}) {
    draw(options);
    return test::contains(test::text_drawn(), words);
  }
  bool details(std::string_view words, ClientView clients = {}) {
    return shows(words, {.preset = Preset::detailed, .clients = clients});
  }

  void add_everything() {
    game.add_series(metrics::engine_queued, "trace", "render", 0.4);
    game.add_series(metrics::engine_runnable, "trace", "render", 12.4);
    game.add_series(metrics::engine_running, "trace", "render", 0.97);
    game.add_series(metrics::engine_sema, "pmu", "render", 3);
    game.add_series(metrics::engine_waiting, "trace", "compute", 0.5);
    game.add_series(metrics::engine_in_flight, "trace", "video", 0.25);
    game.add_series(metrics::gpu_throttled, "sysfs", "thermal", 1);
    game.add_series(metrics::gpu_energy, "hwmon", "", {}, Scope::gpu, "permission denied");
    game.add_series({"gpu.novel", "Flux", "Wb"}, "future", "left", 1.21);
    game.add_series({"oa.EuActive", "EU Active", "%"}, "oa", "RenderBasic", 61.2);
    game.stutter(48 * millisecond);
    play();
  }
};

std::ptrdiff_t pixels_of(const HudImage& image, overlay::Colour colour) {
  return std::count(image.pixels.begin(), image.pixels.end(), colour);
}

void check_text_is_clear(const HudImage& image) {
  const std::vector<test::Glyph> glyphs = test::glyphs_drawn();
  int outside = 0, collisions = 0;
  for (auto one = glyphs.begin(); one != glyphs.end(); ++one) {
    outside += one->left < 0 || one->top < 0 || one->right > static_cast<float>(image.width) ||
               one->bottom > static_cast<float>(image.height);
    collisions += static_cast<int>(std::count_if(one + 1, glyphs.end(), [&](const test::Glyph& other) {
      return std::min(one->right, other.right) - std::max(one->left, other.left) > 2 &&
             std::min(one->bottom, other.bottom) - std::max(one->top, other.top) > 2;
    }));
  }
  INFO(test::text_drawn());
  CHECK(outside == 0);
  CHECK(collisions == 0);
}

}  // namespace

TEST_CASE_FIXTURE(Hud, "the default preset shows the frame rate, verdict, queues, engines and sensors") {
  snapshot.frames = {.fps = 142.9, .low_fps = 118, .frame_time = 7 * millisecond};
  snapshot.queues = {{{0, "graphics"}, 91, 0.42, 1.1, 0.91, 1}};
  for (const char* words :
       {"143 fps", "7.0 ms", "118 1% low", "GPU-bound", "THIS GAME busy queued runnable running\n",
        "graphics 91% 0.42 1.10 0.91\n", "WHOLE GPU\nrender 96% compute 18% video 7%\ncopy 1%\n",
        "GPU SENSORS\n2410 MHz 212 W 67 ~C 9.1 / 16 GiB\n"}) {
    CHECK_MESSAGE(shows(words), words);
  }
  for (const char* words : {"sampled", "dropped", "REC", "hitch", "ONLY", "OA"})
    CHECK_MESSAGE(!shows(words), words);
}

TEST_CASE_FIXTURE(Hud, "engines show their depths, sums, stalls and counters when there are some") {
  add_everything();
  for (const char* words :
       {"render 96% 0.40 12.4 0.97\nwait - sema 3%\n", "compute 18% both 0.50 -\n",
        "video 7% all three 0.25\n", "throttled: thermal", "OA RenderBasic\nEU Active 61%"}) {
    CHECK_MESSAGE(shows(words), words);
  }
}

TEST_CASE_FIXTURE(
    Hud, "the detailed preset shows a metric that it has never heard of, and why others are absent") {
  add_everything();
  CHECK(!shows("permission denied"));
  for (const char* words :
       {"Flux left future 1.21 Wb", "- permission denied", "CPU work 2.80 ms GPU wait 3.50 ms",
        "in acquire 0.61 ms", "HUD on the GPU 12.0 ~s"}) {
    CHECK_MESSAGE(details(words), words);
  }
}

TEST_CASE_FIXTURE(Hud,
                  "unknown figures are dashes with their reason, and sampling and drops are owned up to") {
  snapshot.queues = {{{0, "transfer", "this queue has no timestamps"}},
                     {{1, "graphics"}, 50, 0, 0, 0.5, 0.25}};
  snapshot.dropped = 17;
  CHECK(shows("transfer - - - -\nthis queue has no timestamps\n"));
  CHECK(shows("sampled: 25%"));
  CHECK(shows("17 events dropped", {.preset = Preset::minimal}));
}

TEST_CASE_FIXTURE(Hud, "one game's engines are never called the whole GPU, and another GPU's are left out") {
  snapshot.readings = {
      {make_series(metrics::engine_busy, Scope::game, "fdinfo", game.gpu, "render"), 0, 40},
      {make_series(metrics::engine_busy, Scope::gpu, "fdinfo", "0000:00:02.0", "video"), 0, 77}};
  snapshot.clients = std::make_shared<ClientList>(ClientList{0, Scope::game, snapshot.clients->clients});
  CHECK(shows("THIS GAME ONLY\nrender 40%\n"));
  CHECK(!shows("WHOLE GPU"));
  CHECK(details("CLIENTS, THIS GAME ONLY"));
}

TEST_CASE_FIXTURE(Hud, "the main sensors are shown, and the total where no engine is known") {
  const auto reading = [](const Metric& metric, const char* instance, double value) {
    return Reading{make_series(metric, Scope::gpu, "hwmon", test::ScriptedGame::gpu, instance), 0, value};
  };
  snapshot.readings = {reading(metrics::gpu_temperature, "junction", 95),
                       reading(metrics::gpu_temperature, "", 60),
                       reading(metrics::gpu_temperature, "memory", 80), reading(metrics::gpu_busy, "", 33)};
  CHECK(shows("WHOLE GPU\ntotal 33%\nGPU SENSORS\n60 ~C\n"));
}

TEST_CASE_FIXTURE(Hud, "the clients panel follows its view options") {
  CHECK(details("obs 1830 410 MiB"));
  CHECK(details("obs 1830 #1830", {.by_process = false}));
  CHECK(!details("4% 0% 7%"));
  CHECK(details("4% 0% 7%", {.numbers_on_bars = true}));
}

TEST_CASE_FIXTURE(Hud, "a hitch is marked in the graph and named, for a while") {
  CHECK(pixels_of(draw(), overlay::palette::alarm) == 0);
  game.stutter(48 * millisecond);
  play();
  CHECK(shows("48 ms hitch: pipeline compile"));
  CHECK(pixels_of(draw({.preset = Preset::timeline}), overlay::palette::alarm) > 100);
  play(20 * second);
  CHECK(!shows("hitch"));
}

TEST_CASE_FIXTURE(Hud, "a long frame is labelled and does not change the graph's scale") {
  game.stutter(3 * second);
  play(4 * second);
  CHECK(shows("\n20 ms 3000 ms\n"));
}

TEST_CASE_FIXTURE(Hud, "a hung game gets no verdict") {
  snapshot = builder.build(game.time() + 4 * second, false);
  snapshot.verdict.bound_by = Cause::gpu;
  for (const Preset preset : presets) {
    CHECK(shows("No frames", {.preset = preset}));
    CHECK(!shows("GPU-bound", {.preset = preset}));
  }
}

TEST_CASE_FIXTURE(Hud, "every preset says what the recorder is doing") {
  for (const Preset preset : presets) {
    const auto says = [&](State state, Nanos ago, std::string_view words) {
      snapshot.recording = {state, snapshot.time - ago, "/data/%s%n.zst", "No space left on device"};
      return shows(words, {.preset = preset});
    };
    CHECK(says(State::delayed, -2500 * millisecond, "REC in 0:03"));
    CHECK(says(State::recording, 72 * second, "REC 1:12"));
    CHECK(says(State::saved, second, "/data/%s%n.zst"));
    CHECK(!says(State::saved, 60 * second, "/data"));
    CHECK(says(State::failed, 20 * second, "No space left on device"));
  }
}

TEST_CASE_FIXTURE(Hud, "the timeline draws each state for as long as it lasted") {
  snapshot.queues.resize(1);
  snapshot.work = {{{.begin = 0, .end = 398 * microsecond}}, {}};  // one pixel to a microsecond
  const HudOptions options{.preset = Preset::timeline};
  const auto lengths = [&] {
    const HudImage& image = draw(options);
    return std::array{pixels_of(image, overlay::palette::queued),
                      pixels_of(image, overlay::palette::runnable),
                      pixels_of(image, overlay::palette::running)};
  };
  const auto before = lengths();
  snapshot.work.submissions = {
      {.submitted = 10'000, .eligible = 40'000, .started = 140'000, .finished = 190'000},
      {.is_hud = true, .submitted = 200'000, .eligible = 200'000, .started = 200'000, .finished = 300'000}};
  const auto after = lengths();
  constexpr int thickness = 5;
  CHECK(after[0] - before[0] == 30 * thickness);
  CHECK(after[1] - before[1] == 100 * thickness);
  CHECK(after[2] - before[2] == 50 * thickness);
}

TEST_CASE_FIXTURE(Hud, "a frozen timeline holds still until it is released") {
  const HudOptions frozen{.preset = Preset::timeline, .frozen = true};
  snapshot.work.frames = {{.begin = 0, .end = 1230 * microsecond}};
  CHECK(shows("FROZEN", frozen));
  play();
  CHECK(shows("frames 1.23 ms", frozen));
  CHECK(!shows("frames 1.23 ms", {.preset = Preset::timeline}));
}

TEST_CASE_FIXTURE(Hud, "the size and the labels stay in place while the numbers change") {
  const auto labels = [&] {
    std::vector<std::pair<float, float>> places{{draw().width, draw().height}};
    for (const test::Glyph& glyph : test::glyphs_drawn()) {
      if (glyph.code >= 'A' && glyph.code <= 'z') places.emplace_back(glyph.pen, glyph.baseline);
    }
    return places;
  };
  const auto before = labels();
  snapshot.frames = {.fps = 8.3, .low_fps = 4, .frame_time = 120 * millisecond};
  snapshot.queues[0] = {snapshot.queues[0].queue, 100, 123, 0, 11, 1};
  for (Reading& reading : snapshot.readings) {
    if (!reading.series->is(metrics::gpu_memory_total)) reading.value = reading.value.value_or(0) / 11;
  }
  CHECK(labels() == before);
}

TEST_CASE_FIXTURE(Hud, "no text collides or leaves the image, at any scale and whatever things are called") {
  const std::string name = "%s%n \x1b[2J\n" + std::string(300, 'W') + "Ведьмак\xff";
  add_everything();
  game.add_series({"x", name, name}, name.c_str(), name.c_str(), -1e300);
  game.add_series(metrics::engine_busy, "fdinfo", name.c_str(), 100);
  game.add_series({"y", name, "B"}, "", "", {}, Scope::game, name.c_str());
  play();
  snapshot.queues[0].queue = {0, name, name, name};
  snapshot.hitches.back() = {0, snapshot.time - 1900 * millisecond, 1234 * millisecond, Cause::other_client,
                             name};
  snapshot.frames.fps = 12'345;
  snapshot.verdict.bound_by = Cause::display;
  ClientList clients = *snapshot.clients;
  clients.clients[0].name = clients.clients[0].engines[0].name = name;
  snapshot.clients = std::make_shared<ClientList>(clients);
  for (const float scale : {0.5F, 1.F, 1.33F, 2.F}) {
    for (const Preset preset : presets) {
      snapshot.recording = {scale == 1  ? State::recording
                            : scale < 1 ? State::saved
                                        : State::failed,
                            snapshot.time, name, "x" + name};
      check_text_is_clear(draw({.preset = preset, .scale = scale}));
    }
  }
}

TEST_CASE_FIXTURE(Hud, "any number of series fits on a 1080p screen") {
  for (int i = 0; i < 3000; ++i) game.add_series(metrics::engine_busy, "pmu", std::to_string(i).c_str(), 1);
  play();
  const HudImage& image = draw({.preset = Preset::detailed});
  CHECK(image.width <= 1920);
  CHECK(image.height <= 1080);
  CHECK(details("the rest is in captures"));
}

TEST_CASE_FIXTURE(Hud, "pixels are premultiplied, the corners are round, and scale and opacity apply") {
  const HudImage& image = draw({.scale = 2, .opacity = 0.5F});
  CHECK(image.width == 680);
  CHECK(image.pixels.front() == 0);
  CHECK((image.pixels[image.width / 2] >> 24) == 128);
  CHECK(std::all_of(image.pixels.begin(), image.pixels.end(), [](std::uint32_t pixel) {
    return std::max({pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255}) <= pixel >> 24;
  }));
}

TEST_CASE_FIXTURE(Hud, "every scale that can be set is drawn to within half a pixel a character") {
  for (const float scale : {0.5F, 0.6F, 0.75F, 1.F, 1.5F, 4.F})
    CHECK(std::abs(static_cast<float>(draw({.scale = scale}).width) / 340 - scale) * 7 < 0.51F);
}
