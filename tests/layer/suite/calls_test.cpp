// What reaches the driver, on the fake one with the shim below Ringside.
#include <map>

#include "tests/layer/suite/suite.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

struct Played {
  Outcome outcome;
  CallLog log;
};

Played play(const std::string& script, const std::string& gpu = {}, const std::string& shim = {},
            bool with_ringside = true) {
  CAPTURE(script);
  CAPTURE(shim);
  Rig rig(Driver::fake, gpu);
  CallLog::keep(rig, shim).scripted_clock();
  if (!with_ringside) rig.without_ringside();
  Outcome outcome = rig.play(script);
  return {std::move(outcome), CallLog(rig)};
}

CallLog clean_log(const std::string& script, const std::string& gpu = {}, const std::string& shim = {}) {
  Played played = play(script, gpu, shim);
  check_clean(played.outcome);
  return std::move(played.log);
}

void erase_all(std::string& line, std::string_view part) {
  for (auto at = line.find(part); at != std::string::npos; at = line.find(part)) line.erase(at, part.size());
}

// The game's calls, without our objects and the edits that docs/game-safety.md lists.
Words as_the_game_made_them(const CallLog& log) {
  Words calls;
  std::string waits_taken_over;
  for (std::string line : log.lines) {
    if (line.starts_with("ours QueueSubmit") && contains(line, "signals ours")) {
      for (const auto word : split(line, ' ')) {
        if (word.starts_with('#')) waits_taken_over += text(" {}", split(word, '=')[0]);
      }
    }
    if (!line.starts_with("game")) continue;
    erase_all(line, " ours");
    if (line.starts_with("game QueuePresentKHR")) line += std::exchange(waits_taken_over, {});
    if (line.starts_with("game CreateDevice")) {
      for (const char* added : {" 1000261000", " VK_EXT_calibrated_timestamps", " VK_EXT_host_query_reset"})
        erase_all(line, added);
    }
    if (line.starts_with("game CreateSwapchainKHR")) {
      const std::size_t usage = line.rfind('=') + 1;
      line = line.substr(0, usage) + std::to_string(std::stoi(line.substr(usage)) | 3);
    }
    calls.push_back(line);
  }
  return calls;
}

}  // namespace

TEST_CASE("apart from the documented edits, the driver gets the same calls and the game the same output") {
  for (const char* script :
       {"three_queues", "three_queues form=vkQueueSubmit2", "frames frames=60 submits=20 waits=3 family=1",
        "windows ids frames=40", "present_elsewhere frames=60 every=2", "resize frames=100", "failed_resize",
        "allocator", "odd_batches protected frames=20", "read_only unknown", "bare"}) {
    CAPTURE(script);
    const Played with = play(script), without = play(script, {}, {}, false);
    check_clean(with.outcome);
    CHECK(with.outcome.out == without.outcome.out);
    CHECK(without.log.with("ours").empty());
    CHECK_FALSE(with.log.with("ours").empty());
    const Words ours = as_the_game_made_them(with.log), theirs = as_the_game_made_them(without.log);
    REQUIRE(ours.size() == theirs.size());
    const auto [left, right] = std::mismatch(ours.begin(), ours.end(), theirs.begin());
    if (left != ours.end()) CHECK(*left == *right);
  }
}

TEST_CASE("brackets go only at the ends of a batch, and never into a protected or device-group one") {
  const CallLog log = clean_log("odd_batches protected frames=5");
  for (const char* untouchable : {"chain 1000145000 buffers", "chain 1000060005 buffers"}) {
    CHECK(log.with("game QueueSubmit ", untouchable + std::string(" #")).size() == 5);
  }
  CHECK(log.with("game QueueSubmit2", "buffers #").size() == 5);
  CHECK(log.with("game QueueSubmit ", " ours ] [ chain buffers ] [ chain 1000060005").size() >= 2);
}

TEST_CASE("a read-only chain is copied to turn host resets on, unless a struct in the way is unknown") {
  CHECK_FALSE(clean_log("read_only").with("ours ResetQueryPoolEXT").empty());
  const CallLog unknown = clean_log("read_only unknown");
  CHECK(unknown.with("ours ResetQueryPoolEXT").empty());
  CHECK_FALSE(unknown.with("ours CmdCopyQueryPoolResults").empty());
}

TEST_CASE("hidden and not capturing, nothing is added to any call") {
  Rig rig(Driver::fake);
  check_clean(
      CallLog::keep(rig).settings("visible=false").scripted_clock().play("frames frames=100 submits=5"));
  const CallLog log(rig);
  CHECK(log.with("game QueueSubmit").size() == 500);
  CHECK(log.with("ours QueueSubmit").empty());
  CHECK(log.with("game", "ours").empty());
}

TEST_CASE("a program on the ignore list, or one with Ringside forced off, is left alone") {
  Rig rig(Driver::fake);
  SUBCASE("ignored") { rig.settings("also_ignore=game"); }
  SUBCASE("forced off") { rig.environment["DISABLE_RINGSIDE"] = "1"; }
  check_clean(CallLog::keep(rig).capture().play("frames frames=5"));
  CHECK(CallLog(rig).with("", "ours").empty());
  CHECK(CallLog(rig).with("game CreateDevice", "calibrated").empty());
  CHECK_FALSE(fs::exists(rig.capture_path()));
}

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
  CHECK(waiting("every=2") == doctest::Approx(0.5).epsilon(0.05));
  CHECK(waiting("every=1000") == 0);
  CHECK(waiting("every=1000 shared") == 1);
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
}

TEST_CASE("a device that spans several GPUs gets no brackets") {
  CHECK(clean_log("two_gpus").with("game QueueSubmit", "buffers #").size() == 1);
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

TEST_CASE("threads on their own queues, or on one internally synchronised queue, are all served") {
  for (const char* script : {"threads family=1", "threads family=1 shared"}) {
    Rig rig(Driver::fake, "buffer_cost_us=1");
    check_clean(rig.capture().settings("detail=full").play(script));
    const Recording recording = rig.recording();
    CHECK(recording.submissions.size() > 2000);
    // What could not be measured is still counted, so that the coverage is true. The last window is left
    // open.
    std::uint32_t counted = 0;
    for (const QueueWindow& window : recording.windows) counted += window.submissions;
    CHECK(counted > 6000);
    CHECK(recording.queues.size() >= (contains(script, "shared") ? 3U : 6U));
  }
}

TEST_CASE("failing each call of ours in turn changes nothing for the game") {
  for (const auto& [gpu, script] : {std::pair{"families=gc", "until_error frames=12"},
                                    {"families=cc no_host_reset", "until_error frames=12"}}) {
    std::map<std::string, int> calls;
    for (const std::string& line : clean_log(script, gpu).with("ours"))
      ++calls[std::string(split(line, ' ')[1])];
    int injected = 0;
    for (const auto& [name, count] : calls) {
      const bool can_fail = !name.starts_with("Cmd") && !name.starts_with("Destroy") &&
                            !name.starts_with("Free") && !name.ends_with("Requirements");
      for (int nth = 1; can_fail && nth <= count; ++nth) {
        // The hundreds of brackets are all recorded by one loop.
        if (nth > 4 && nth < count - 8 &&
            (name.ends_with("CommandBuffer") || name.ends_with("CommandBuffers") || sanitized))
          continue;
        const Played played = play(script, gpu, text("fail={} fail_at={}", name, nth));
        const std::string context = text("{} {}: {}", name, nth, played.outcome.err);
        INFO(context);
        CHECK(played.outcome.out == "finished 12 frames\n");
        CHECK(played.outcome.exit_code == 0);
        CHECK_FALSE(contains(played.outcome.err, "misuse"));
        injected += played.log.with("injected").empty() ? 0 : 1;
      }
    }
    CHECK(injected > 60);
  }
}

TEST_CASE("a lost device ends the game as it would have without Ringside") {
  for (int submit = 1; submit < 45; submit += 2) {
    const Outcome outcome = play("until_error frames=12", {}, text("lose_at={}", submit)).outcome;
    CAPTURE(submit);
    CHECK(outcome.out == "stopped by -4\n");
    CHECK(outcome.exit_code == 0);
  }
}
