#pragma once

#include <optional>

#include "overlay/canvas.hpp"
#include "tools/view/player.hpp"
#include "tools/view/replay.hpp"

namespace ringside::tools {

// The viewer's picture: the HUD's own panels over an overview of the recording.
class Screen {
 public:
  const HudImage& draw(Replay& replay, const Player& player, int width, int height);

  // Where a pixel of the last picture lies in the overview: 0 at its left and 1 at its right.
  double overview_share(double x) const;
  bool in_overview(double y) const;

 private:
  overlay::Canvas canvas_;
  overlay::Rect overview_;
  HudImage image_;
};

// "1:02.345 of 5:00.000, paused"
std::string position_text(const Replay& replay, const Player& player);

}  // namespace ringside::tools
