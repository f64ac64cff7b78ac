#include "tests/support/skip.hpp"

#include <doctest/doctest.h>

#include <cstdio>
#include <cstdlib>

#include "sampler/base/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace ringside::test {
namespace {

void say_skipped(std::string_view what) { std::puts(text("SKIPPED: a test needs {}", what).c_str()); }

}  // namespace

bool lacks(bool present, std::string_view what) {
  if (present) return false;
  if (std::getenv("CI") != nullptr) FAIL_CHECK(text("CI skips nothing, but it lacks {}", what));
  say_skipped(what);
  return true;
}

bool lacks_program(std::string_view name) {
  return lacks(run({"sh", "-c", "command -v \"$0\"", std::string(name)}).exit_code == 0, name);
}

bool lacks_samples() {
  if (!samples().empty()) return false;
  say_skipped("the samples (RINGSIDE_SAMPLES)");
  return true;
}

}  // namespace ringside::test
