#include <doctest/doctest.h>

#include "capture/import/frame_logs.hpp"
#include "capture/read/reader.hpp"
#include "sampler/base/text.hpp"
#include "tests/diagnosis_e2e/played.hpp"
#include "tests/support/display.hpp"
#include "tests/support/mangohud.hpp"
#include "tests/support/skip.hpp"

namespace ringside::test {
namespace {

std::vector<Frame> frames_of_log(const std::string& path) {
  std::vector<Frame> frames;
  const Importer importer = mangohud_importer();
  read_capture(path,
               {.add =
                    [&](const Batch& batch) {
                      frames.insert(frames.end(), batch.frames.begin(), batch.frames.end());
                    }},
               {.more_importers = {&importer, 1}});
  return frames;
}

// MangoHud logs only part of the run. The frames' uneven times show which.
std::size_t position_of(const std::vector<Frame>& part, const std::vector<Frame>& whole) {
  std::pair<Nanos, std::size_t> best{INT64_MAX, 0};
  for (std::size_t first = 0; first + part.size() <= whole.size(); ++first) {
    Nanos distance = 0;
    for (std::size_t at = 0; at < part.size(); ++at)
      distance += std::abs(part[at].duration() - whole[first + at].duration());
    best = std::min(best, {distance, first});
  }
  return best.second;
}

TEST_CASE("MangoHud's log of the same run gives the same mean frame rate within 1%") {
  const fs::path manifest = mangohud_manifest();
  if (!test_stack().empty() || lacks(fs::exists(manifest), "MangoHud")) return;
  const Display display;
  Rig rig(Driver::lavapipe);
  rig.environment["DISPLAY"] = display.name();
  write_file(rig.folder / "data/vulkan/implicit_layer.d/MangoHud.json", read_file(manifest));
  const fs::path logs = rig.folder / "logs";
  fs::create_directory(logs);
  rig.environment["MANGOHUD"] = "1";
  rig.environment["HOME"] = rig.folder.path();
  // Past the first frames, whose length depends on which side of the other layer they are timed.
  rig.environment["MANGOHUD_CONFIG"] =
      "autostart_log=2,log_duration=3,log_interval=0,output_folder=" + logs.string();
  Words game = Rig::game("paced x11 frames=500 cpu_us=10000 jitter_percent=50");
  game[0] = Rig::test_program("paced_game");
  const Outcome played = run(game, rig.capture().environment);
  INFO(played.err);
  REQUIRE(played.exit_code == 0);

  std::string log;
  for (const fs::path& file : fs::directory_iterator(logs))
    if (!file.string().ends_with("_summary.csv")) log = file;
  REQUIRE(!log.empty());
  const std::vector<Frame> logged = frames_of_log(log), captured = rig.recording().frames;
  REQUIRE(logged.size() > 30);
  REQUIRE(captured.size() > logged.size());

  const std::size_t first = position_of(logged, captured);
  const auto seconds = [&](Nanos time) {
    return text("{:.6f}", to_seconds(time - captured.front().begin) - 1e-4);
  };
  const std::string part = rig.folder / "part.csv";
  REQUIRE(run({ringside_program(), "export", rig.capture_path(), "-o", part,
               "--from=" + seconds(captured[first].begin),
               "--to=" + seconds(captured[first + logged.size() - 1].end)})
              .exit_code == 0);
  const double theirs = report_on(log).mean_fps, ours = report_on(part).mean_fps;
  MESSAGE(logged.size(), " frames: MangoHud ", theirs, " fps, Ringside ", ours, " fps");
  CHECK(std::abs(theirs / ours - 1) < 0.01);
}

}  // namespace
}  // namespace ringside::test
