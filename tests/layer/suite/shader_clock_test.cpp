// Timing on lavapipe, where a shader reads the clock in place of timestamp queries.
#include "tests/layer/suite/suite.hpp"
#include "tests/support/display.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

Rig& on_screen(Rig& rig, const std::string& shim = {}) {
  return CallLog::keep(rig, text("screen={} {}", rig.folder.path().string(), shim));
}

// Only the shader clock draws a single vertex.
bool used_shader_clock(const Rig& rig) { return !CallLog(rig).with("ours CmdDraw 1 ").empty(); }

}  // namespace

TEST_CASE("the shader clock's times stay right while its ring and its 32 bits wrap") {
  Rig rig(Driver::lavapipe);
  check_clean(on_screen(rig)
                  .capture()
                  .settings("visible=false,detail=full")
                  .play("waited batches=4500 pause_us=1000"));
  CHECK(used_shader_clock(rig));
  const Recording recording = rig.recording();
  CHECK(recording.load("graphics").queue.no_depths_reason.empty());
  REQUIRE(recording.submissions.size() > 4000);
  // The game waits for each batch before it submits the next.
  const auto overlaps = [](const Submission& one, const Submission& next) {
    return one.started < one.submitted || one.finished <= one.started || one.finished > next.submitted;
  };
  CHECK(std::adjacent_find(recording.submissions.begin(), recording.submissions.end(), overlaps) ==
        recording.submissions.end());
}

TEST_CASE("a batch that outlasts the shader clock's 32 bits has its whole length") {
  Rig rig(Driver::lavapipe);
  const Outcome outcome = on_screen(rig).capture().play("waited batches=200 pause_us=2000 stall_ms=4500");
  check_clean(outcome);
  CHECK(used_shader_clock(rig));
  const Recording recording = rig.recording();
  const QueueLoad load = recording.load("graphics");
  const auto& submissions = recording.submissions;
  const auto length = [](const Submission& one) { return one.finished - one.started; };
  CHECK(load.queue.no_depths_reason.empty());
  CHECK(std::count_if(submissions.begin(), submissions.end(),
                      [&](auto& one) { return length(one) > 4300 * millisecond; }) == 1);
}

TEST_CASE("drawing counts as busy until lavapipe's rasteriser has finished it" *
          doctest::skip(lacks_command())) {
  const Display display;
  Rig rig(Driver::lavapipe);
  rig.without_ringside().environment["DISPLAY"] = display.name();
  Process demo({ringside_program(), "demo", "--load", "gpu", "--capture", rig.capture_path()},
               rig.environment);
  Recording recording;
  REQUIRE(eventually([&] {
    if (fs::exists(rig.capture_path()) && !fs::is_empty(rig.capture_path())) recording = rig.recording();
    return recording.frames.size() > 30;
  }));
  // By the host's clock, the presenting thread waits for the drawing through most of each frame.
  const auto mostly_drawing = [](const Frame& frame) { return frame.gpu_busy > frame.in_present / 2; };
  CHECK(std::count_if(recording.frames.end() - 10, recording.frames.end(), mostly_drawing) >= 8);
}

TEST_CASE("the shader clock's features are turned on wherever the game keeps its own, or queries serve") {
  for (const char* place : {"", "features", "features clock", "features unknown"}) {
    CAPTURE(place);
    Rig rig(Driver::lavapipe);
    // The validation layer reports a feature that is missing, but also the invented struct.
    if (!contains(place, "unknown")) rig.validation();
    check_clean(on_screen(rig).capture().play(text("waited batches=100 pause_us=5000 {}", place)));
    CHECK(used_shader_clock(rig) == !contains(place, "unknown"));
    CHECK(rig.recording().load("graphics").queued.has_value());
  }
}

TEST_CASE("a shader clock that cannot be made changes nothing for the game") {
  for (const char* call :
       {"CreateDescriptorSetLayout", "CreatePipelineLayout", "CreateRenderPass", "CreateFramebuffer",
        "CreateShaderModule", "CreateGraphicsPipelines", "CreateDescriptorPool", "AllocateDescriptorSets"}) {
    CAPTURE(call);
    Rig rig(Driver::lavapipe);
    on_screen(rig.validation(), text("fail={} fail_at=1", call)).settings("visible=false,recorder=always");
    const Outcome outcome = rig.play("waited batches=60 pause_us=5000");
    CHECK(outcome.exit_code == 0);
    CHECK(outcome.out.empty());
    CHECK(outcome.err.starts_with("ringside: a queue is no longer measured"));
  }
}
