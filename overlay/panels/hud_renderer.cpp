#include "overlay/panels/hud_renderer.hpp"

#include <algorithm>
#include <cmath>

#include "overlay/panels/panels.hpp"

namespace ringside {

struct HudRenderer::State {
  overlay::Canvas canvas;
  HudImage image;
  RecentWork frozen_work;
};

HudRenderer::HudRenderer() : state_(std::make_unique<State>()) {}
HudRenderer::~HudRenderer() = default;

const HudImage& HudRenderer::render(const Snapshot& snapshot, const HudOptions& options) {
  using namespace overlay;
  auto& [canvas, image, frozen_work] = *state_;
  if (!options.frozen) {
    frozen_work = {};
  } else if (frozen_work.frames.empty()) {
    frozen_work = snapshot.work;
  }
  const auto alpha = static_cast<std::uint32_t>(std::lround(std::clamp(options.opacity, 0.F, 1.F) * 255));
  canvas.begin(options.scale, with_alpha(palette::background, alpha));
  Page page{canvas};
  draw_preset(page, snapshot, options.frozen ? frozen_work : snapshot.work, options);
  canvas.finish(page.right() + margin, page.bottom() + padding, image);
  round_corners(image, static_cast<int>(6 * canvas.scale()));
  return image;
}

}  // namespace ringside
