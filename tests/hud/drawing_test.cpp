#include <doctest/doctest.h>
#include <imgui.h>
#include <unistd.h>

#include <cmath>
#include <random>

#include "overlay/canvas.hpp"
#include "overlay/imgui_guard.hpp"
#include "overlay/panels/hud_renderer.hpp"
#include "overlay/panels/page.hpp"
#include "tests/support/paths.hpp"

using namespace ringside;
using namespace ringside::overlay;

namespace {

double channel(std::uint32_t pixel, int index) { return pixel >> 8 * index & 255; }

// Draws the upright quads of the last frame as the Vulkan specification would, in floating point.
std::vector<std::array<double, 4>> reference_image(const HudImage& size, Colour background) {
  unsigned char* atlas = nullptr;
  int atlas_width = 0, atlas_height = 0;
  ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&atlas, &atlas_width, &atlas_height);
  std::vector<std::array<double, 4>> image(size.pixels.size());
  const auto blend = [](std::array<double, 4>& pixel, Colour colour, double coverage) {
    const double alpha = channel(colour, 3) / 255 * coverage;
    for (int i = 0; i < 4; ++i)
      pixel[i] = (i < 3 ? channel(colour, i) : 255) * alpha + pixel[i] * (1 - alpha);
  };
  for (auto& pixel : image) blend(pixel, background, 1);
  const ImDrawList& list = *ImGui::GetDrawData()->CmdLists[0];
  for (int quad = 0; quad < list.VtxBuffer.Size; quad += 4) {
    const ImDrawVert &min = list.VtxBuffer[quad], &max = list.VtxBuffer[quad + 2];
    for (std::size_t i = 0; i < image.size(); ++i) {
      const std::size_t column = i % size.width, row = i / size.width;
      const double across = (static_cast<double>(column) + 0.5 - min.pos.x) / (max.pos.x - min.pos.x);
      const double down = (static_cast<double>(row) + 0.5 - min.pos.y) / (max.pos.y - min.pos.y);
      if (across < 0 || across >= 1 || down < 0 || down >= 1) continue;
      const int u = static_cast<int>(std::lerp(min.uv.x, max.uv.x, across) * atlas_width);
      const int v = static_cast<int>(std::lerp(min.uv.y, max.uv.y, down) * atlas_height);
      blend(image[i], min.col, atlas[v * atlas_width + u] / 255.0);
    }
  }
  return image;
}

}  // namespace

TEST_CASE("rectangles and glyphs match exact blending, also where they cross the image's edges") {
  std::mt19937 random(3);
  const auto between = [&](int least, int most) {
    return static_cast<float>(least + static_cast<int>(random() % (most - least)));
  };
  Canvas canvas;
  HudImage image;
  for (int round = 0; round < 40; ++round) {
    const auto background = static_cast<Colour>(random());
    canvas.begin(round < 30 ? 1 : 1.5F, background);
    for (int shape = 0; shape < 4; ++shape) {
      canvas.fill({between(-10, 60), between(-10, 40), between(1, 30), between(1, 30)},
                  random() | (shape == 0 ? 0xff000000 : 0));
      canvas.write(between(-10, 60), between(-10, 40), "Wg@9Ж", random());
    }
    canvas.finish(between(30, 60), between(20, 40), image);
    const auto expected = reference_image(image, background);
    double worst = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      for (int c = 0; c < 4; ++c)
        worst = std::max(worst, std::abs(channel(image.pixels[i], c) - expected[i][c]));
    }
    CHECK(worst < 3);
  }
}

TEST_CASE("a see-through disc has its true area, and no seams between its triangles") {
  Canvas canvas;
  HudImage image;
  canvas.begin(1, 0);
  canvas.disc(30, 30, 20, rgb(0xffffff, 128));
  canvas.finish(60, 60, image);
  double area = 0;
  for (const std::uint32_t pixel : image.pixels) area += channel(pixel, 3) / 128;
  CHECK(area == doctest::Approx(3 * 20 * 20).epsilon(0.01));  // of a regular 12-gon
  for (int y = 18; y < 42; ++y) {
    for (int x = 18; x < 42; ++x) REQUIRE(image.pixels[y * 60 + x] == 0x80808080);
  }
}

TEST_CASE("a failed ImGui assertion becomes an exception") {
  HudRenderer renderer;
  renderer.render({}, {});
  ImGui::GetIO().DeltaTime = -1;
  CHECK_THROWS_WITH(renderer.render({}, {}), doctest::Contains("DeltaTime"));
}

TEST_CASE("guards nest, and a renderer works after another has failed") {
  {
    Canvas canvas;
    canvas.begin(1, 0);
    const auto fail_after_inner = [] {
      guarded([] {});
      ImGui::NewFrame();
    };
    CHECK_THROWS_AS(guarded(fail_after_inner), std::runtime_error);
  }
  CHECK(HudRenderer().render({}, {}).width == 340);
}

TEST_CASE("the renderer leaves no file behind") {
  const test::TempFolder folder;
  const auto before = test::fs::current_path();
  test::fs::current_path(folder.path());
  {
    HudRenderer renderer;
    for (int i = 0; i < 400; ++i) renderer.render({}, {.preset = Preset::minimal});
  }
  test::fs::current_path(before);
  CHECK(test::fs::is_empty(folder.path()));
}

TEST_CASE("numbers are written with sensible digits and units") {
  CHECK(fixed(0.049, 2) == "0.05");
  CHECK(fixed(-0.001, 2) == "0.00");
  CHECK(fixed(-12.34, 1, " W") == "-12.3 W");
  CHECK(fixed(99.6, 0, "%") == "100%");
  CHECK(fixed({}, 0, "%") == absent);
  CHECK(fixed(NAN, 0) == absent);
  CHECK(duration_text(7040 * microsecond) == "7.04 ms");
  CHECK(duration_text(38 * microsecond) == "38.0 µs");
  CHECK(duration_text(unknown_time) == absent);
  CHECK(value_text(1.5 * (1 << 30), "B") == "1.50 GiB");
  CHECK(value_text(2410.2, "MHz") == "2410 MHz");
  CHECK(value_text(6'123'456, "/s") == "6.12 M/s");
  CHECK(clock_text(3727 * second) == "1:02:07");
}

TEST_CASE("text is cut between characters") {
  CHECK(keep_start("Ведьмак", 4) == "Вед…");
  CHECK(keep_end("Ведьмак", 4) == "…мак");
  CHECK(keep_start("Ведьмак", 7) == "Ведьмак");
  CHECK(keep_start("a\n\x1b\xff", 9) == "a???");
  CHECK(keep_start("abc", 0).empty());
}
