#include "layer/settings/game_name.hpp"

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr std::string_view exe = ".exe";

std::string_view file_name(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

bool runs_other_programs(std::string_view name) {
  for (const std::string_view loader : {"wine", "wine64", "wine-preloader", "wine64-preloader", "mono"}) {
    if (name == loader) return true;
  }
  return false;
}

std::string comparable(std::string_view name) {
  std::string result = lower_case(file_name(trim(name)));
  if (result.ends_with(exe)) result.resize(result.size() - exe.size());
  return result;
}

}  // namespace

std::string game_name(std::string_view command_line) {
  const auto words = split(command_line, '\0');
  // Programs built on Chromium rewrite their command line into one word.
  const std::string_view program = file_name(words[0].substr(0, words[0].find(" --")));
  if (runs_other_programs(program)) {
    for (const auto word : words) {
      if (lower_case(word).ends_with(exe)) return std::string(file_name(word));
    }
  }
  return std::string(program);
}

bool names_game(std::string_view name, std::string_view game) { return comparable(name) == comparable(game); }

}  // namespace ringside
