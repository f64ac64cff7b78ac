#pragma once

#include <string>

#include "overlay/hud_image.hpp"

struct GLFWwindow;

namespace ringside::tools {

// What the X server shows of a window, which includes whatever a layer drew over it.
HudImage read_from_screen(GLFWwindow* window);

// The image must be opaque.
void write_png(const HudImage& image, const std::string& path);

}  // namespace ringside::tools
