// What reaches the driver, on the fake one with the shim below Ringside.
#include <map>

#include "tests/layer/suite/played.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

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
    if (line.starts_with("game CreateInstance")) erase_all(line, " VK_KHR_get_physical_device_properties2");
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
        "allocator", "odd_batches protected frames=20", "read_only unknown", "bare", maintenance}) {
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
  const Words two_buffers = clean_log("frames frames=5").with("game QueueSubmit ", " ours");
  REQUIRE(two_buffers.size() == 5);
  for (const std::string& line : two_buffers)
    CHECK((contains(line, "buffers ours #") && contains(line, " ours waits")));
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

TEST_CASE("a queue that is asked for again is the same queue") {
  // One pool for each queue: the first device's one, and the second's three.
  CHECK(clean_log("bare").with("ours CreateCommandPool").size() == 4);
}

TEST_CASE("a device that spans several GPUs gets no brackets") {
  CHECK(clean_log("two_gpus").with("game QueueSubmit", "buffers #").size() == 1);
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
    CHECK(calls.contains("GetPhysicalDeviceSurfaceCapabilitiesKHR"));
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
