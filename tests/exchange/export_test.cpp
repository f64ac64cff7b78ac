#include <doctest/doctest.h>
#include <simdjson.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <utility>

#include "capture/writer.hpp"
#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"
#include "sampler/queue_load.hpp"
#include "tests/exchange/logs.hpp"

namespace ringside::test {
namespace {

constexpr Nanos origin = 5000 * second, ms = millisecond;
constexpr std::string_view hostile = "=cmd(\"a,b\");@x<script>\x1b[2J\n";

// 300 frames of uneven length, each with two submissions that wait side by side and run for 1 ms each.
struct Recording {
  Recording() {
    CaptureWriter writer(
        path, {.game = std::string(hostile), .pid = 42, .gpu_name = std::string(hostile), .gpu_id = "a"},
        origin);
    const SeriesRef ours = make_series(metrics::gpu_power, Scope::gpu, "hwmon", "a");
    const SeriesRef other = make_series(metrics::gpu_power, Scope::gpu, "hwmon", "b");
    writer.add({.time = origin,
                .queues = {{0, "graphics"}},
                .windows = {{.begin = origin,
                             .end = origin + 100 * ms,
                             .covered = 50 * ms,
                             .queued = 25 * ms,
                             .runnable = unknown_time,
                             .running = 10 * ms,
                             .busy = 10 * ms}},
                .readings = {{other, origin, 9, {}},
                             {ours, origin, 212.5, {}},
                             {ours, origin + second, {}, "asleep"}},
                .marks = {{origin + second, std::string(hostile)}}});
    std::mt19937 random(5);
    Nanos begin = origin;
    for (std::uint64_t index = 0; index < 300; ++index) {
      frame_times.push_back(index == 150 ? 2 * second + 1
                                         : 7 * ms + static_cast<Nanos>(random() % 3'000'000));
      const Nanos end = begin + frame_times.back();
      writer.add({.time = end,
                  .frames = {{.index = index,
                              .begin = begin,
                              .end = end,
                              .in_present = ms / 2,
                              .gpu_busy = 2 * ms,
                              .gpu_begin = begin + 3 * ms,
                              .gpu_end = begin + 5 * ms}},
                  .submissions = {
                      {0, false, false, index, begin + ms, begin + 2 * ms, begin + 3 * ms, begin + 4 * ms},
                      {0, false, false, index, begin + ms, begin + 2 * ms, begin + 4 * ms, begin + 5 * ms}}});
      begin = end;
    }
    writer.finish();
  }

  std::string exported(Words options) const {
    options.insert(options.begin(), {"export", path});
    const Outcome outcome = run_ringside(options);
    INFO(outcome.err);
    REQUIRE(outcome.exit_code == 0);
    return outcome.out;
  }

  TempFolder folder;
  std::string path = folder / "game.jsonl.zst";
  FrameTimes frame_times;
};

std::string line(const std::string& lines, std::size_t number) {
  return std::string(split(lines, '\n').at(number - 1));
}

TEST_CASE_FIXTURE(Recording, "export and import keep every frame time to the nanosecond") {
  for (const std::string first : {"csv", "mangohud", "presentmon"}) {
    const std::string once = exported({"--format", first});
    CHECK(read_text(once).summary.frame_times == frame_times);
    write_file(folder / "once.csv", once);
    for (const std::string next : {"csv", "mangohud", "presentmon"}) {
      INFO(first, " to ", next);
      const Summary summary =
          read_text(run_ringside({"export", folder / "once.csv", "-f", next}).out).summary;
      CHECK(summary.frame_times == frame_times);
      CHECK(summary.file.notes.empty());
    }
  }
}

TEST_CASE_FIXTURE(Recording, "GPU times survive the layouts that have them") {
  for (const std::string format : {"csv", "presentmon"}) {
    const Frame frame = read_text(exported({"--format", format})).frames.at(10);
    CHECK(frame.in_present == ms / 2);
    CHECK(frame.gpu_busy == 2 * ms);
    CHECK(frame.gpu_begin - frame.begin == 3 * ms);
    CHECK(frame.gpu_end - frame.begin == 5 * ms);
  }
}

TEST_CASE_FIXTURE(Recording, "each table has its rows, with unknown cells left empty") {
  CHECK(line(exported({"--table", "submissions"}), 3) ==
        "graphics,0,0.001000000,1.000000,2.000000,1.000000,0,0");
  CHECK(line(exported({"--table", "queues"}), 2) == "graphics,0.000000000,100.000000,0,20,0.5,,0.2");
  const std::string readings = exported({"--table", "readings"});
  CHECK(line(readings, 3) == "0.000000000,gpu.power,,a,hwmon,212.5,W,");
  CHECK(line(readings, 4) == "1.000000000,gpu.power,,a,hwmon,,W,asleep");
}

TEST_CASE_FIXTURE(Recording, "a MangoHud export has the lines that viewers need, and the game's GPU") {
  const std::string log = exported({"-f", "MangoHud"});
  CHECK(line(log, 1) == "os,cpu,gpu,ram,kernel,driver,cpuscheduler");
  CHECK(split(line(log, 2), ',').size() == 7);
  CHECK(line(log, 3) ==
        "fps,frametime,cpu_load,cpu_power,gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_mem_clock,gpu_vram_"
        "used,"
        "gpu_power,ram_used,swap_used,process_rss,cpu_mhz,elapsed");
  CHECK(contains(line(log, 4), ",,,,,,,,,212.5,,,,,"));
  CHECK(!contains(line(log, 300), "212.5"));
}

TEST_CASE_FIXTURE(Recording, "names stay text") {
  const std::string cell = R"x("'=cmd(""a,b"");'@x<script>?[2J?")x";
  CHECK(line(exported({"--table", "marks"}), 2) == "1.000000000," + cell);
  CHECK(line(exported({"-f", "presentmon"}), 2).starts_with(cell + ",42,"));
  CHECK(line(exported({"-f", "mangohud"}), 2) == ",,'=cmd(ab)@x<script>?[2J?,,,,");
}

TEST_CASE_FIXTURE(Recording, "a range counts from the first frame") {
  const std::vector<Frame> frames = read_text(exported({"--from", "0.5", "--to", "1"})).frames;
  REQUIRE(!frames.empty());
  CHECK(frames.front().begin >= 500 * ms);
  CHECK(frames.front().begin < 510 * ms);
  CHECK(frames.back().begin < second);
  CHECK(frames.back().end >= second);
  CHECK(contains(run_ringside({"export", path, "--from", "99"}).err, "No frame begins in that range"));
  CHECK(run_ringside({"export", path, "--from", "2", "--to", "1"}).exit_code == 1);
}

TEST_CASE_FIXTURE(Recording, "a trace has frames, submissions and counters, and no track's slices overlap") {
  exported({"-o", folder / "trace.json"});
  simdjson::dom::parser parser;
  std::map<std::string, int> counts;
  std::map<std::int64_t, Nanos> track_ends, open;
  FrameTimes durations;
  const auto nanos = [](double microseconds) {
    return static_cast<Nanos>(std::llround(microseconds * 1000));
  };
  for (const simdjson::dom::element event : parser.load(folder / "trace.json")["traceEvents"].get_array()) {
    const std::string_view phase = event["ph"], name = event["name"];
    const Nanos time = nanos(event["ts"]);
    ++counts[text("{} {}", phase, name)];
    if (phase == "b") CHECK(open.emplace(event["id2"]["local"], time).second);
    if (phase == "e") CHECK(time > open.at(event["id2"]["local"]));
    if (phase != "X") continue;
    CHECK(std::exchange(track_ends[event["tid"]], time + nanos(event["dur"])) <= time);
    if (name == "frame") durations.push_back(nanos(event["dur"]));
  }
  CHECK(durations == frame_times);
  for (const char* kind : {"X running", "b graphics queued", "e graphics queued", "b graphics runnable"})
    CHECK(counts[kind] == 600);
  CHECK(counts["C frame time"] == 300);
  CHECK(counts["C graphics"] == 3);
  CHECK(counts["C gpu.power a hwmon"] == 1);
  CHECK(counts["X unknown"] == 1);
  CHECK(counts["i " + std::string(hostile)] == 1);
}

TEST_CASE_FIXTURE(Recording, "a trace of a range has the hitches and submissions of that range") {
  const double begin = to_seconds(std::accumulate(frame_times.begin(), frame_times.begin() + 150, Nanos{0}));
  const auto range = [](double from, double to, Words options) {
    options.insert(options.end(), {"--from", text("{}", from), "--to", text("{}", to)});
    return options;
  };
  CHECK(contains(exported(range(begin - 0.001, begin + 0.002, {"-f", "perfetto"})), "\"evidence\""));
  CHECK(!contains(exported(range(0.1, begin - 0.001, {"-f", "perfetto"})), "\"evidence\""));
  const std::string rows = exported(range(begin, begin + 0.002, {"--table", "submissions"}));
  CHECK(std::count(rows.begin(), rows.end(), '\n') == 3);
  CHECK(line(rows, 2).starts_with("graphics,150,"));
}

TEST_CASE("work that outlasts the measured part of its window is neither lost nor over 100%") {
  const TempFolder folder;
  const std::string path = folder / "sampled.jsonl.zst";
  CaptureWriter writer(path, {}, 0);
  Batch batch{.queues = {{0, "graphics"}}};
  for (const auto& [covered, busy] : {std::pair(10, 22), {0, 8}, {90, 45}, {100, 75}, {20, 15}}) {
    const Nanos begin = std::exchange(batch.time, batch.time + 100 * ms);
    batch.windows.push_back({0, 1, 1, begin, batch.time, covered * ms, 0, 0, busy * ms, busy * ms});
  }
  writer.add(batch);
  writer.finish();
  const std::string rows = run_ringside({"export", path, "--table", "queues"}).out;
  CHECK(line(rows, 2) == "graphics,0.000000000,300.000000,3,75,0,0,0.75");
  CHECK(line(rows, 3) == "graphics,0.300000000,100.000000,1,75,0,0,0.75");
  // The last window has none to be joined to.
  CHECK(line(rows, 4) == "graphics,0.400000000,100.000000,1,75,0,0,0.75");
  CHECK(contains(run_ringside({"export", path, "-f", "perfetto"}).out,
                 R"("ts":400000.000,"args":{"busy %":75})"));
  CHECK(contains(run_ringside({"report", path, "--json"}).out, "\"busy_percent\":75,"));
  CHECK(contains(run_ringside({"report", path, "--html", "-"}).out, "\"mean\":[75,75,75]"));
}

TEST_CASE("a sampled queue that overshoots is 100% busy with one batch running") {
  const QueueLoad load = load_in({.end = second, .covered = 10 * ms, .running = 20 * ms, .busy = 20 * ms});
  CHECK(load.busy_percent == 100);
  CHECK(load.running == 1);
}

TEST_CASE_FIXTURE(Recording, "an export loses no file") {
  const std::string log = folder / "log.csv", capture = read_file(path),
                    content = exported({"-f", "mangohud"});
  write_file(log, content);
  fs::create_symlink(log, folder / "symbolic.csv");
  fs::create_hard_link(log, folder / "hard.csv");
  for (const char* name : {"log.csv", "symbolic.csv", "hard.csv"})
    CHECK(contains(run_ringside({"export", log, "-o", folder / name}).err, "is also the input"));
  CHECK(run({"sh", "-c", R"("$0" export - -o "$1" < "$1")", ringside_program(), log}).exit_code == 1);
  CHECK(contains(run_ringside({"export", log, "-o", path}).err, "is a capture"));

  write_file(folder / "damaged.csv", content + "60,sixteen,,,,,,,,,,,,,,\n");
  CHECK(run_ringside({"export", folder / "damaged.csv", "-o", log}).exit_code == 1);
  CHECK(read_file(log) == content);
  CHECK(read_file(path) == capture);
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 5);
  CHECK(contains(run_ringside({"export", log, "-o", "/dev/full"}).err, "No space left"));
}

}  // namespace
}  // namespace ringside::test
