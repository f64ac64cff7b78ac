#pragma once

#include <memory>

#include "overlay/hud_image.hpp"
#include "overlay/hud_options.hpp"
#include "sampler/snapshot.hpp"

namespace ringside {

// Draws the HUD on the CPU, so that any queue can show it. ImGui's context is a global: one thread makes,
// uses and destroys this.
class HudRenderer {
 public:
  HudRenderer();
  ~HudRenderer();

  // The image stays valid until the next call. Its size changes only when rows come or go.
  // Throws if ImGui fails an assertion; the renderer is then of no further use.
  const HudImage& render(const Snapshot& snapshot, const HudOptions& options);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ringside
