#include <dlfcn.h>

#include "tests/fake_gpu/machine.hpp"
#include "tests/support/skip.hpp"

namespace ringside::test {

bool lacks_bubblewrap() {
  static const bool works = run({"sh", "-c", "bwrap --bind / / --dev /dev true"}).exit_code == 0;
  return lacks(works, "a working bubblewrap");
}

bool lacks_i915_library() {
  return lacks(dlopen("libi915_perf.so.1.5", RTLD_LAZY) != nullptr, "libi915_perf, from intel-gpu-tools");
}

bool lacks_debian_13() {
  return lacks(fs::exists(debian_13() / "complete"), "Debian 13's IGT, which tests/setup/xe.sh fetches");
}

}  // namespace ringside::test
