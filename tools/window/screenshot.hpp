#pragma once

#include <span>
#include <string>

#include "overlay/hud_image.hpp"

struct GLFWwindow;

namespace ringside::tools {

// What the X server shows of a window, which includes whatever a layer drew over it.
HudImage read_from_screen(GLFWwindow* window);

// The image must be opaque. It never takes the place of a capture or of one of `inputs`.
void write_png(const HudImage& image, const std::string& path, std::span<const std::string> inputs = {});

}  // namespace ringside::tools
