// A scripted Vulkan program for the layer's tests.
#include <atomic>
#include <csignal>
#include <cstdio>

#include "tests/game/scenario.hpp"

namespace ringside::test {
namespace {

std::atomic<bool> told_to_stop{false};

auto& scenarios() {
  static std::map<std::string, void (*)(const Options&)> all;
  return all;
}

}  // namespace

bool add_scenario(const char* name, void (*play)(const Options&)) {
  return scenarios().emplace(name, play).second;
}

bool playing(const Options& options, std::int64_t frame) {
  return !told_to_stop && frame < options.number("frames", INT64_MAX);
}

void expect(bool condition, std::string_view what) {
  if (!condition) throw std::runtime_error(text("expected {}", what));
}

void say(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

}  // namespace ringside::test

int main(int argc, char** argv) try {
  using namespace ringside::test;
  std::signal(SIGUSR1, [](int) { told_to_stop = true; });
  Options options;
  for (int i = 2; i < argc; ++i) options.add(argv[i]);
  scenarios().at(argc > 1 ? argv[1] : "frames")(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "game: %s\n", error.what());
  return 1;
}
