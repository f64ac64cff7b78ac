// What reaches the driver of swapchains and presents, on the fake one with the shim below Ringside.
#include <doctest/doctest.h>

#include <algorithm>

#include "tests/layer/suite/played.hpp"

using namespace ringside;
using namespace ringside::test;

TEST_CASE("several windows take one painting and count as one frame") {
  const CallLog together = clean_log("windows ids frames=50", "", "present_result=-1000001004");
  CHECK(together.paintings().size() > 30);
  CHECK(together.paintings().size() < 50);
  CHECK(together.with("game QueuePresentKHR chain 1000294000", "results").size() == 50);
  Rig rig(Driver::fake);
  check_clean(rig.capture().scripted_clock().play("windows apart frames=50"));
  CHECK(rig.recording().frames.size() == 49);
}

TEST_CASE("every present result reaches the game as it is, and no semaphore is left stranded") {
  for (const char* code : {"1000001003", "-1000001004", "-1000000000", "-1000255000", "-1", "-2"}) {
    const std::string shim = text("present_result={}", code);
    const Played with = play("results frames=60", {}, shim);
    check_clean(with.outcome);
    CHECK(with.outcome.out == play("results frames=60", {}, shim, false).outcome.out);
    CHECK(with.log.paintings().size() > 40);
  }
}

TEST_CASE("the HUD waits for a frame from another queue, and only follows one from its own") {
  const auto waiting = [](const std::string& options, const std::string& shim = {}) {
    const CallLog log = clean_log("present_elsewhere frames=100 " + options, {}, shim);
    REQUIRE(log.paintings().size() > 80);
    const Words paintings = log.paintings();
    const auto count = std::count_if(paintings.begin(), paintings.end(),
                                     [](auto& line) { return contains(line, "waits #"); });
    return static_cast<double>(count) / static_cast<double>(paintings.size());
  };
  CHECK(waiting("every=1") == 1);
  CHECK(waiting("every=1", "present_result=-1") == 1);
  CHECK(waiting("every=1 waits=40") == 1);
  CHECK(waiting("every=2") == doctest::Approx(0.5).epsilon(0.05));
  CHECK(waiting("every=1000") == 0);
  CHECK(waiting("every=1000 via_sparse") == 1);
  CHECK(waiting("every=1000 shared") == 1);
}

TEST_CASE("a present with more waits than a painting has room for goes down as it is") {
  CHECK_FALSE(clean_log("present_elsewhere frames=20 waits=256").paintings().empty());
  CHECK(clean_log("present_elsewhere frames=20 waits=257").paintings().empty());
}

TEST_CASE(
    "swapchain_maintenance1's fences and switched modes reach the driver, and released images cost no HUD") {
  const CallLog log = clean_log(maintenance, "vsync_hz=200");
  for (const char* mode : {"mode=2 images", "mode=1 images"})
    CHECK(log.with("game QueuePresentKHR", mode).size() == 30);
  CHECK(log.paintings().size() > 50);
}

TEST_CASE("a retired swapchain still shows the HUD, also when its successor could not be made") {
  for (const char* script : {"resize frames=30 every=30", "failed_resize"}) {
    const Words calls = clean_log(script).with("game");
    const auto creates = [](auto& line) { return line.starts_with("game CreateSwapchainKHR"); };
    const auto retired =
        std::find_if(std::find_if(calls.begin(), calls.end(), creates) + 1, calls.end(), creates);
    const auto present = std::find_if(retired, calls.end(),
                                      [](auto& line) { return line.starts_with("game QueuePresentKHR"); });
    REQUIRE(present != calls.end());
    CHECK(contains(*present, "waits ours"));
  }
}

TEST_CASE("a mutable chain's views have only the usage that the HUD needs") {
  const char* restricted = "chain 1000117002";  // VkImageViewUsageCreateInfo
  const CallLog log = clean_log("mutable_format frames=20 flags=4");
  CHECK_FALSE(log.with("ours CreateFramebuffer").empty());
  CHECK(log.with("ours CreateImageView", restricted).size() == log.with("ours CreateFramebuffer").size());
}

TEST_CASE("images acquired out of order never reuse a present's semaphore, however the HUD is toggled") {
  Rig rig(Driver::fake, "shuffle");
  LiveGame game(CallLog::keep(rig), "frames frame_us=1000");
  REQUIRE(eventually([&] { return !CallLog(rig).paintings().empty(); }));
  for (int toggle = 0; toggle < 20; ++toggle) CHECK(rig.ctl({"toggle"}).exit_code == 0);
  game.stop_cleanly();
}

TEST_CASE("with deferred allocation, an image gets its view only after its first present") {
  const CallLog log = clean_log("frames frames=60 flags=8");

  const CallLog brief = clean_log("gate count=1 frames=5 flags=8");
  const auto held = std::find_if(brief.lines.begin(), brief.lines.end(),
                                 [](auto& line) { return line.starts_with("game SignalSemaphore"); });
  CHECK(std::count_if(brief.lines.begin(), held,
                      [](auto& line) { return line.starts_with("ours CreateFramebuffer"); }) == 1);
  CHECK(log.paintings().size() > 40);
}

TEST_CASE("the damage hint is dropped only while the HUD shows") {
  const CallLog log = clean_log("damage frames=60 extensions=VK_KHR_incremental_present");
  CHECK(log.with("game QueuePresentKHR chain 1000294000 images", "waits ours").size() > 40);
  CHECK(log.with("game QueuePresentKHR chain 1000294000 1000084000", "waits ours").empty());
  CHECK_FALSE(log.with("game QueuePresentKHR chain 1000294000 1000084000", "waits #").empty());
}

TEST_CASE("the damage hint is dropped once more when the HUD goes, so that it leaves the screen") {
  Rig rig(Driver::fake);
  LiveGame game(CallLog::keep(rig), "damage extensions=VK_KHR_incremental_present");
  REQUIRE(eventually([&] { return !CallLog(rig).paintings().empty(); }));
  CHECK(rig.ctl({"hide"}).exit_code == 0);
  CHECK(eventually([&] {
    const Words presents = CallLog(rig).with("game QueuePresentKHR");
    return contains(presents.back(), "1000084000");
  }));
  game.stop_cleanly();
  const CallLog log(rig);
  CHECK(log.with("game QueuePresentKHR chain 1000294000 images", "waits #").size() == 1);
}

TEST_CASE("usage is added only where it is supported, needed and safe") {
  const auto usage = [](const std::string& script, const std::string& gpu) {
    const std::string line = play(script, gpu).log.with("game CreateSwapchainKHR").at(0);
    return std::stoi(line.substr(line.rfind('=') + 1));
  };
  CHECK(usage("frames frames=1 usage=16", "families=gt") == 16);
  CHECK(usage("frames frames=1 usage=16", "families=gc") == 19);
  CHECK(usage("frames frames=1 usage=8", "families=g usage=10") == 10);
  CHECK(usage("imageless usage=16", "families=gc") == 16);
  CHECK(usage("wide_usage frames=1 usage=16", "families=gc") == 16);
}

TEST_CASE("a swapchain that fails with the usage that we added is made as the game asked") {
  CHECK(clean_log("frames frames=40 usage=16", "refuse_usage=1").paintings().size() > 10);
  CHECK(clean_log("resize frames=40 usage=16", "refuse_usage=1").paintings().size() > 10);
}

TEST_CASE("the HUD is copied in where it cannot be drawn, on the presenting queue alone") {
  for (const auto& [script, gpu] : {std::pair{"frames frames=40", "families=c"},
                                    {"frames frames=40 family=1", "families=gc"},
                                    {"frames frames=40 usage=2", "usage=2"},
                                    {"wide_usage frames=40", ""}}) {
    const CallLog log = clean_log(script, gpu);
    CHECK(log.with("ours CmdBeginRenderPass").empty());
    CHECK(log.paintings().size() > 10);
  }
}

TEST_CASE("stereo, protected and shared images, and ones that cannot be written, get no HUD but a reason") {
  for (const char* options : {"layers=2", "flags=2", "present_mode=1000111000", "family=2"}) {
    const Played played = play(text("frames frames=40 {}", options));
    CHECK(played.outcome.exit_code == 0);
    CHECK(played.outcome.err.starts_with("ringside: the HUD cannot be shown"));
    CHECK(played.log.paintings().empty());
  }
}

TEST_CASE("Ringside works above and below a layer that doubles presents") {
  for (const auto& [level, frames] : {std::pair{"upper", 119U}, {"lower", 59U}}) {
    Rig rig(Driver::fake);
    check_clean(
        CallLog::keep(rig, text("double={}", level)).capture().scripted_clock().play("frames frames=60"));
    CHECK(rig.recording().frames.size() == frames);
    CHECK(CallLog(rig).paintings().size() > 30);
  }
}

TEST_CASE("our last painting is over before the game's swapchain goes") {
  const CallLog log = clean_log("hasty_teardown frames=30", "hud_us=3000");
  const auto waited = std::find_if(log.lines.begin(), log.lines.end(),
                                   [](auto& line) { return line.starts_with("ours WaitForFences"); });
  CHECK(std::any_of(waited, log.lines.end(),
                    [](auto& line) { return line.starts_with("game DestroySwapchainKHR"); }));
}

TEST_CASE("our semaphores outlive their swapchain, and so does a painting that takes too long") {
  for (const char* gpu : {"hud_us=3000", "hud_us=400000"}) {
    const CallLog log = clean_log("hasty_teardown frames=30", gpu);
    CHECK_FALSE(log.paintings().empty());
    CHECK(log.with("ours DestroySemaphore").empty());
  }
}
