#include "tools/launch/cannot_run.hpp"

#include <cerrno>
#include <cstring>

#include "sampler/base/text.hpp"

namespace ringside::tools {
namespace {

std::string_view advice(std::string_view program, int error) {
  if (lower_case(program).ends_with(".exe")) return "Put wine before a Windows program";
  if (error != ENOENT) return "Name a program that you may execute; chmod +x allows it";
  if (program.find('=') != std::string_view::npos) return "Set variables before the word ringside";
  return "Install it or give its path, as in ./game, with its arguments as separate words";
}

}  // namespace

std::runtime_error cannot_run(std::string_view program, int error) {
  return std::runtime_error(
      text("cannot run {}: {}. {}.", program, std::strerror(error), advice(program, error)));
}

}  // namespace ringside::tools
