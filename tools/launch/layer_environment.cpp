#include "tools/launch/layer_environment.hpp"

#include <cstdlib>

namespace ringside::tools {

std::filesystem::path installation_root() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

void enable_layer(const std::string& capture) {
  // Older loaders have no variable for implicit layers, but all of them search the XDG data folders.
  const char* folders = std::getenv("XDG_DATA_DIRS");
  const std::string others = folders != nullptr && *folders != 0 ? folders : "/usr/local/share:/usr/share";
  setenv("XDG_DATA_DIRS", ((installation_root() / "share").string() + ":" + others).c_str(), 1);
  setenv("RINGSIDE", "1", 1);
  if (!capture.empty()) setenv("RINGSIDE_CAPTURE", std::filesystem::absolute(capture).c_str(), 1);
}

}  // namespace ringside::tools
