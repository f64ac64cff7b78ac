// What the player sees, on lavapipe with the validation layer below Ringside.
#include <cmath>

#include "tests/layer/suite/picture.hpp"
#include "tests/layer/suite/suite.hpp"
#include "tests/support/display.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

constexpr int margin = 12;

struct Scene {
  std::string script = "frames";
  std::string settings, shim;
  VkFormat format = VK_FORMAT_B8G8R8A8_UNORM;
  int width = 480, height = 400;
  int windows = 1;
};

// The last window's picture once every window shows the HUD.
struct Shot {
  explicit Shot(const Scene& scene) {
    CAPTURE(scene.script);
    CAPTURE(scene.shim);
    Rig rig(Driver::lavapipe);
    rig.settings(scene.settings)
        .validation()
        .shim(text("screen={} {}", rig.folder.path().string(), scene.shim));
    const std::size_t name_end = std::min(scene.script.find(' '), scene.script.size());
    LiveGame game(
        rig, text("{} format={} width={} height={}{}", scene.script.substr(0, name_end),
                  static_cast<int>(scene.format), scene.width, scene.height, scene.script.substr(name_end)));
    for (int window = 0; window < scene.windows; ++window) {
      CHECK(eventually([&] {
        picture = Picture::read(rig.folder / std::to_string(window), scene.format, scene.width, scene.height);
        if (picture.pixels.empty()) return false;
        background = picture.at(0, 0);
        hud = picture.differing_from(background);
        return !hud.empty();
      }));
    }
    game.stop_cleanly();
    REQUIRE_FALSE(hud.empty());
    panel = picture.commonest_in(hud);
  }

  Picture picture;
  Picture::Box hud;
  Color background{}, panel{};
};

// The panel's own colour and the text's white, in sRGB.
const Shot& opaque() {
  static const Shot shot({.settings = "opacity=1"});
  return shot;
}

float to_linear(float value) {
  return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

void check_color(Color seen, Color expected, float tolerance) {
  for (std::size_t i = 0; i < 3; ++i) CHECK(std::abs(seen[i] - expected[i]) <= tolerance);
}

void check_half_transparent(const Shot& shot, float tolerance = 0.01F) {
  Color expected{};
  for (std::size_t i = 0; i < 3; ++i) expected[i] = (opaque().panel[i] + shot.background[i]) / 2;
  check_color(shot.panel, expected, tolerance);
  CHECK(shot.panel[3] == doctest::Approx(1).epsilon(0.005));  // a hole would show the desktop
  CHECK(shot.hud.left == margin);
  CHECK(shot.hud.top == margin);
}

// Of the white figures alone: the verdict beside them follows the real CPU clock, which is not scripted.
double likeness(const Picture& a, const Picture& b) {
  int both = 0, either = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i) {
    const auto white = [](const Color& pixel) { return pixel[0] > 0.9F && pixel[2] > 0.9F; };
    const bool lit_a = white(a.pixels[i]), lit_b = white(b.pixels[i]);
    both += lit_a && lit_b ? 1 : 0;
    either += lit_a || lit_b ? 1 : 0;
  }
  return static_cast<double>(both) / either;
}

}  // namespace

TEST_CASE("on an X display the HUD shows, leaves every other pixel alone, and goes without a trace") {
  if (lacks_program("xwd") || lacks_program("convert")) return;
  const Display display(480, 400);
  Rig rig(Driver::lavapipe);
  rig.validation().environment["DISPLAY"] = display.name();
  LiveGame game(rig, "frames x11");
  const Color games{64 / 255.0F, 128 / 255.0F, 191 / 255.0F, 1};
  Picture::Box hud;
  const auto look = [&] {
    run({"sh", "-c", R"(xwd -root -silent | convert xwd:- -depth 8 -alpha opaque "rgba:$0")",
         rig.folder / "screen"},
        {{"DISPLAY", display.name()}});
    const Picture screen = Picture::read(rig.folder / "screen", VK_FORMAT_R8G8B8A8_UNORM, 480, 400);
    hud = screen.differing_from(games);
    return !screen.pixels.empty() && screen.at(479, 399) == games;
  };
  CHECK(eventually([&] { return look() && !hud.empty(); }));
  CHECK(hud.left == margin);
  CHECK(hud.top == margin);
  CHECK(hud.right < 380);
  CHECK(hud.bottom < 300);
  CHECK(rig.ctl({"hide"}).exit_code == 0);
  CHECK(eventually([&] { return look() && hud.empty(); }));
  game.stop_cleanly();
}

TEST_CASE("the panel has the same colours in UNORM, sRGB, 10-bit and mutable chains") {
  for (const auto format :
       {VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_A2B10G10R10_UNORM_PACK32}) {
    CAPTURE(format);
    check_color(Shot({.settings = "opacity=1", .format = format}).panel, opaque().panel, 0.005F);
    check_half_transparent(Shot({.settings = "opacity=0.5", .format = format}),
                           format == VK_FORMAT_B8G8R8A8_SRGB ? 0.06F : 0.01F);
  }
  check_half_transparent(Shot({.script = "mutable_format flags=4 extensions=VK_KHR_swapchain_mutable_format",
                               .settings = "opacity=0.5"}));
}

TEST_CASE("in HDR the HUD's white is at the chosen level") {
  const float white = to_linear(opaque().picture.brightest_in(opaque().hud));
  REQUIRE(white > 0.8F);
  const auto brightest = [](const Scene& scene) {
    const Shot shot(scene);
    return shot.picture.brightest_in(shot.hud);
  };
  const std::string scrgb =
      text("frames color_space={}", static_cast<int>(VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT));
  const std::string hdr10 = text("frames color_space={}", static_cast<int>(VK_COLOR_SPACE_HDR10_ST2084_EXT));
  const std::string unknown =
      text("frames color_space={}", static_cast<int>(VK_COLOR_SPACE_PASS_THROUGH_EXT));
  const std::string spaces = " instance_extensions=VK_EXT_swapchain_colorspace";
  for (const char* shim : {"", "compute_only"}) {
    // 1.0 is 80 nits in scRGB. In PQ, ITU-R BT.2408 puts 203 nits at 0.58 and 1,000 at 0.75.
    CHECK(brightest({scrgb + spaces, "", shim, VK_FORMAT_R16G16B16A16_SFLOAT}) ==
          doctest::Approx(white * 203 / 80).epsilon(0.02));
    CHECK(std::abs(brightest({hdr10 + spaces, "", shim, VK_FORMAT_A2B10G10R10_UNORM_PACK32}) - 0.58) < 0.025);
  }
  CHECK(std::abs(brightest({unknown + spaces, "color_space=hdr10,hdr_white=1000", "",
                            VK_FORMAT_A2B10G10R10_UNORM_PACK32}) -
                 0.75) < 0.025);
}

TEST_CASE("a compute queue shows the same HUD as a graphics queue") {
  for (const auto format : {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_B8G8R8A8_SRGB,
                            VK_FORMAT_A2R10G10B10_UNORM_PACK32}) {
    CAPTURE(format);
    check_half_transparent(Shot({.settings = "opacity=0.5", .shim = "compute_only", .format = format}));
  }
}

TEST_CASE("chains with only storage or transfer usage show the HUD") {
  check_half_transparent(Shot({.script = "frames usage=2", .settings = "opacity=0.5"}));
  // Nothing clears these images, so the HUD is painted over itself, and tends to its own colour.
  const Shot storage(
      {.script = "frames usage=8", .settings = "opacity=1", .format = VK_FORMAT_R8G8B8A8_UNORM});
  check_color(storage.panel, opaque().panel, 0.005F);
  CHECK(storage.panel[3] == 1);
}

TEST_CASE("on a rotated surface the HUD is upright for the player") {
  // On a scripted clock, which the validation layer cannot run on, the minimal preset is the same in every
  // run.
  const auto last_picture = [](int transform, int width, int height) {
    Rig rig(Driver::lavapipe);
    rig.settings("preset=minimal").shim("screen=" + rig.folder.path().string()).scripted_clock();
    check_clean(rig.play(
        text("frames frames=40 frame_us=20000 transform={} width={} height={}", transform, width, height)));
    return Picture::read(rig.folder / "0", VK_FORMAT_B8G8R8A8_UNORM, width, height);
  };
  Picture expected = last_picture(VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR, 480, 400);
  REQUIRE_FALSE(expected.differing_from(expected.at(0, 0)).empty());
  for (const int transform : {2, 4, 8}) {
    CAPTURE(transform);
    expected = expected.turned_clockwise();
    CHECK(likeness(last_picture(transform, expected.width, expected.height), expected) > 0.8);
  }
}

TEST_CASE("position and scale move and size the HUD") {
  const Shot corner({.settings = "position=bottom-right,preset=minimal"});
  CHECK(corner.hud.right == 480 - margin);
  CHECK(corner.hud.bottom == 400 - margin);
  const Shot doubled({.settings = "preset=minimal,scale=2", .width = 800});
  CHECK(doubled.hud.right - doubled.hud.left ==
        doctest::Approx(2 * (corner.hud.right - corner.hud.left)).epsilon(0.1));
}

TEST_CASE(
    "the HUD shows with no waits, with 40, in three windows at once, on two devices and after resizing") {
  CHECK(Shot({.script = "frames waits=0"}).hud.left == margin);
  CHECK(Shot({.script = "frames waits=40"}).hud.left == margin);
  CHECK(Shot({.script = "windows", .windows = 3}).hud.left == margin);
  CHECK(Shot({.script = "two_devices", .windows = 2}).hud.left == margin);
  CHECK(Shot({.script = "resize every=25 width=380 height=300"}).hud.left == margin);
}

TEST_CASE("odd windows, odd batches and Vulkan 1.0 raise no validation message") {
  for (const char* script : {"frames frames=60 width=1 height=1", "frames frames=60 width=30 height=2000",
                             "suspended_pass", "odd_batches frames=10", "bare"}) {
    CAPTURE(script);
    Rig rig(Driver::lavapipe);
    check_clean(rig.validation().shim("screen=" + rig.folder.path().string()).play(script));
  }
}

TEST_CASE("swapchain_maintenance1's fences, modes, released images and deferred memory work") {
  if (test_stack() != "current") return;  // older lavapipe lacks the extension
  Rig rig(Driver::lavapipe);
  CallLog::keep(rig.validation());
  LiveGame game(rig,
                "maintenance flags=8 extensions=VK_EXT_swapchain_maintenance1 "
                "instance_extensions=VK_EXT_surface_maintenance1,VK_KHR_get_surface_capabilities2");
  CHECK(eventually([&] { return CallLog(rig).paintings().size() > 30; }));
  game.stop_cleanly();
}

TEST_CASE("the layers are in the order that these tests assume") {
  Rig rig(Driver::lavapipe);
  rig.validation().shim("screen=" + rig.folder.path().string()).environment["VK_LOADER_DEBUG"] = "layer";
  const std::string log = rig.play("frames frames=1").err;
  std::size_t position = log.find("vkCreateDevice layer callstack");
  for (const char* layer : {"upper_shim", "VK_LAYER_RINGSIDE", "KHRONOS_validation", "lower_shim"}) {
    CAPTURE(layer);
    position = log.find(layer, position);
    REQUIRE(position != std::string::npos);
  }
}
