#pragma once

#include <filesystem>
#include <string>

namespace ringside::tools {

// For each architecture, whether Vulkan's loader finds the layer and loads it. `prefix` is this program's
// installation. The caller must have no other thread.
std::string check_layers(const std::filesystem::path& prefix);

}  // namespace ringside::tools
