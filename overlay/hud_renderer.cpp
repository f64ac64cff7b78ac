#include "overlay/hud_renderer.hpp"

#include <algorithm>

#include "overlay/panels/panels.hpp"

namespace ringside {

struct HudRenderer::State {
  overlay::Canvas canvas;
  HudImage image;
};

HudRenderer::HudRenderer() : state_(std::make_unique<State>()) {}
HudRenderer::~HudRenderer() = default;

const HudImage& HudRenderer::render(const Snapshot& snapshot, const HudOptions& options) {
  using namespace overlay;
  auto& [canvas, image] = *state_;
  canvas.begin(options.scale);
  Page page{canvas};
  draw_headline(page, snapshot);
  draw_frame_graph(page, snapshot, 44);
  draw_queues(page, snapshot);
  const auto alpha = static_cast<std::uint32_t>(std::clamp(options.opacity, 0.F, 1.F) * 255);
  canvas.finish(page.right() + margin, page.y + 6, with_alpha(palette::background, alpha), image);
  round_corners(image, static_cast<int>(6 * canvas.scale()));
  return image;
}

}  // namespace ringside
