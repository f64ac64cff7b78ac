#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <cstdlib>

#include "tests/support/paths.hpp"

int main(int argc, char** argv) {
  using namespace ringside::test;
  if (test_stack() == "current" && !fs::exists(current_vulkan())) {
    if (std::getenv("CI") != nullptr)
      return std::puts("CI skips nothing, but it lacks a current lavapipe"), 1;
    return std::puts("SKIPPED: a test needs conda-forge's lavapipe"), 0;
  }
  return doctest::Context(argc, argv).run();
}
