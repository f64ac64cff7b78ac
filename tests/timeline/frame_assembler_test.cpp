#include "sampler/frame_assembler.hpp"

#include <doctest/doctest.h>

using namespace ringside;

namespace {

constexpr Nanos ms = millisecond;

// One frame from 10 to 20 ms with two timed submissions, in which its thread used 4 ms.
FrameAssembler one_frame() {
  FrameAssembler frames(200 * ms);
  frames.present({10 * ms, 7, 1 * ms});
  frames.add_timed_work(11 * ms);
  frames.add_timed_work(12 * ms);
  frames.present({20 * ms, 7, 5 * ms});
  return frames;
}

}  // namespace

TEST_CASE("a frame's GPU time is the union over its queues") {
  FrameAssembler frames = one_frame();
  Batch batch{.time = 30 * ms};
  batch.submissions = {{0, true, false, 1, 11 * ms, 14 * ms, 14 * ms, 22 * ms},
                       {1, false, false, 1, 12 * ms, 12 * ms, 20 * ms, 25 * ms}};
  frames.advance(batch, false);
  REQUIRE(batch.frames.size() == 1);
  CHECK(batch.frames[0].duration() == 10 * ms);
  CHECK(batch.frames[0].thread_cpu == 4 * ms);
  CHECK(batch.frames[0].gpu_busy == 11 * ms);
  CHECK(batch.frames[0].external_wait == 3 * ms);
  CHECK(batch.frames[0].gpu_end == 25 * ms);
}

TEST_CASE("a frame whose work does not finish comes late, with its GPU time unknown") {
  FrameAssembler frames = one_frame();
  Batch early{.time = 100 * ms}, late{.time = 220 * ms};
  frames.advance(early, false);
  frames.advance(late, false);
  CHECK(early.frames.empty());
  REQUIRE(late.frames.size() == 1);
  CHECK_FALSE(known(late.frames[0].gpu_busy));
}
