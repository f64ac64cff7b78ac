#include <doctest/doctest.h>

#include "tests/layer/rig.hpp"

using namespace ringside;
using namespace ringside::test;

TEST_CASE("a steady game's frames and busy share are exact") {
  Rig rig(Driver::fake);
  check_clean(rig.capture().scripted_clock().play("frames frames=300 frame_us=10000 work_us=4000"));
  const Recording recording = rig.recording();
  REQUIRE(recording.frames.size() == 299);
  CHECK(recording.frames[100].duration() == 10 * millisecond);
  CHECK(recording.frames[100].gpu_busy == 4 * millisecond);
  CHECK(recording.load("graphics", 0, 2 * second).busy_percent == 40);
  CHECK_FALSE(recording.cut_off);
}
