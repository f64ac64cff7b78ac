#include "sampler/base/user_folders.hpp"

#include <cstdlib>

namespace ringside {
namespace {

std::optional<std::filesystem::path> xdg_folder(const char* variable, const char* under_home) {
  const char* base = std::getenv(variable);
  if (base != nullptr && base[0] == '/') return std::filesystem::path(base) / "ringside";
  const char* home = std::getenv("HOME");
  if (home != nullptr && home[0] == '/') return std::filesystem::path(home) / under_home / "ringside";
  return std::nullopt;
}

}  // namespace

std::optional<std::filesystem::path> config_folder() { return xdg_folder("XDG_CONFIG_HOME", ".config"); }
std::optional<std::filesystem::path> data_folder() { return xdg_folder("XDG_DATA_HOME", ".local/share"); }

}  // namespace ringside
