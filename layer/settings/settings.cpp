#include "layer/settings/settings.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "layer/settings/game_name.hpp"
#include "layer/settings/parser.hpp"
#include "sampler/base/descriptor.hpp"
#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"
#include "sampler/base/user_folders.hpp"

namespace ringside {
namespace {

// Stops soon after the limit, and never waits for a pipe.
std::string read_start(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::string content;
  char chunk[4096];
  ssize_t count = file ? 0 : -1;
  while (file && content.size() <= largest_settings_file &&
         (count = read(file.get(), chunk, sizeof chunk)) > 0) {
    content.append(chunk, count);
  }
  if (count < 0 && errno != ENOENT && errno != ENOTDIR) {
    log::warn(text("cannot read {}: {}", path, std::generic_category().message(errno)));
  }
  return content;
}

std::string this_game() {
  const std::string name = game_name(read_start("/proc/self/cmdline"));
  // Started through the dynamic loader, or with no /proc.
  return name.empty() || name.starts_with("ld-linux") ? game_name(program_invocation_name) : name;
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Settings load_settings() {
  const auto folder = config_folder();
  const std::string path = folder ? (*folder / "ringside.conf").string() : "";
  auto [settings, mistakes] =
      parse_settings({this_game(), path, read_start(path), variable("RINGSIDE_CONFIG")});
  if (settings.ignored) {
    log::debug(text("{} is on the ignore list", settings.game));
    return settings;
  }
  for (const std::string& mistake : mistakes) log::warn(mistake);
  if (const auto capture = variable("RINGSIDE_CAPTURE"); !capture.empty()) settings.capture = capture;
  return settings;
}

}  // namespace ringside
