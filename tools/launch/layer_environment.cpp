#include "tools/launch/layer_environment.hpp"

#include <cstdio>
#include <cstdlib>

#include "sampler/base/text.hpp"

namespace ringside::tools {

std::filesystem::path installation_root() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

void enable_layer(const std::string& capture) {
  // Older loaders have no variable for implicit layers, but all of them search the XDG data folders.
  const char* folders = std::getenv("XDG_DATA_DIRS");
  const std::string others = folders != nullptr && *folders != 0 ? folders : "/usr/local/share:/usr/share";
  // Moving /usr/share to the front would change which drivers, layers and themes the game finds first.
  const std::filesystem::path ours = installation_root() / "share";
  bool is_listed = false;
  for (const std::string_view folder : split(others, ':'))
    is_listed |= (std::filesystem::path(folder) / "").lexically_normal() == ours / "";
  if (!is_listed) setenv("XDG_DATA_DIRS", (ours.string() + ":" + others).c_str(), 1);
  setenv("RINGSIDE", "1", 1);
  if (capture.empty()) return;
  setenv("RINGSIDE_CAPTURE", std::filesystem::absolute(capture).c_str(), 1);
  // Or the next `ringside report` of that name would be taken for this run's.
  std::error_code not_a_file;
  if (std::filesystem::file_size(capture, not_a_file) > 0 && !not_a_file)
    std::fputs(text("ringside: {} exists and is kept. The new capture gets a number after its name.\n",
                    printable(capture))
                   .c_str(),
               stderr);
}

}  // namespace ringside::tools
