// Apart from the rig, which benchmarks use without doctest.
#include <doctest/doctest.h>

#include "tests/layer/rig.hpp"

namespace ringside::test {

void check_clean(const Outcome& outcome) {
  INFO(outcome.out.substr(0, 3000));
  CHECK(outcome.err.substr(0, 3000) == "");
  CHECK_FALSE(contains(outcome.out, "Validation "));
  REQUIRE_FALSE(outcome.timed_out);
  REQUIRE(outcome.exit_code == 0);
}

}  // namespace ringside::test
