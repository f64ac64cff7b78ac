#include "capture/writer.hpp"
#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"
#include "tests/capture/busy_game.hpp"
#include "tests/capture/helpers.hpp"
#include "tests/support/skip.hpp"

using namespace ringside;
using namespace ringside::test;
using doctest::Approx;

namespace {

std::string write_capture(const TempFolder& folder, const Subject& subject, const Batch& batch) {
  CaptureWriter writer(folder / "capture", subject, 0);
  writer.add(batch);
  writer.finish();
  return writer.path();
}

std::string text_of(const std::string& path) { return shell(R"("$RINGSIDE_PROGRAM" report "$1")", {path}); }

// 100 s with a 250 ms frame at 61 s, a hitch every 7 s, and `name` for the game, a mark and a sensor.
std::string write_game(const TempFolder& folder, const std::string& name) {
  BusyGame game({.fps = 1000, .submits = 1, .worst_at = 61 * second, .worst_wait = 249 * millisecond});
  CaptureWriter writer(folder / "game", {.game = name, .gpu_name = name}, BusyGame::start);
  const SeriesRef series = make_series({name, name, name, name}, Scope::gpu, name, "", name);
  writer.add({.readings = {{series, BusyGame::start, 1.0}, {series, BusyGame::start + millisecond, 2.0}},
              .marks = {{BusyGame::start + second, name}}});
  writer.note(name);
  while (game.elapsed() < 100 * second) writer.add(*game.next());
  writer.finish();
  return writer.path();
}

// Runs page_checks.js inside the report's page, and gives what it found, a line each.
std::string check_in_browser(const TempFolder& folder, const std::string& capture) {
  const std::string page =
      shell(R"("$RINGSIDE_PROGRAM" report "$1" --html "$2" && cat "$2")", {capture, folder / "page.html"});
  write_file(folder / "checked.html",
             page + "<script>" + read_file(source_tree() / "tests/capture/page_checks.js") + "</script>");
  Words command{"chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + folder / "profile",
                "--window-size=1280,900",
                "--enable-logging=stderr",
                "--dump-dom",
                "file://" + folder / "checked.html"};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  const Outcome outcome = run(command, {{"HOME", folder.path()}});
  INFO(outcome.err);
  CHECK(!contains(outcome.err, "Uncaught"));
  const std::size_t results = outcome.out.rfind("<pre id=\"results\">");
  REQUIRE(results != std::string::npos);
  return outcome.out.substr(results);
}

}  // namespace

// Its frames take 10, 20, 30 and 40 ms.
TEST_CASE("the sample's report has the figures worked out from its lines") {
  const auto number = [](const char* filter) { return std::stod(query_report(sample_path(), filter)); };
  CHECK(query_report(sample_path(),
                     "[.frames, .duration_s, .fps.mean, .fps.low_1_percent, .dropped, .oa, .hitches]") ==
        "[4,0.1,40,25,3,null,[]]");
  CHECK(query_report(sample_path(), ".frame_time_ms | [.mean, .p50, .p99, .max]") == "[25,20,40,40]");
  CHECK(query_report(sample_path(),
                     ".queues | map([.name, .busy_percent, .queued, .runnable, .running, .coverage])") ==
        R"([["graphics",75,0.25,1.5,0.75,0.75],["transfer",null,null,null,null,0]])");
  CHECK(query_report(sample_path(), ".sensors | map([.metric, .mean, .reason])") ==
        R"([["gpu.power",140,null],["gpu.temperature",null,"permission denied"]])");
  CHECK(query_report(sample_path(), ".marks") == R"([{"time_s":0.05,"name":"boss fight"}])");
  CHECK(number(".gpu_busy_ms.mean") == Approx(12));
  CHECK(number(".own_cost.cpu_ms.mean") == Approx(0.01));
  CHECK(number(".energy.per_frame_j") == Approx((200 * 0.025 + 120 * 0.075) / 4));

  const std::string printed = text_of(sample_path());
  for (const char* part : {"sample.exe", "40.0 fps", "slowest 1%", "75.0%", "transfer, busy: no timestamps",
                           "permission denied", "3.500 J", "3 events were dropped", "A remark."}) {
    CHECK_MESSAGE(contains(printed, part), part);
  }
  for (const std::string_view line : split(printed, '\n'))
    CHECK_MESSAGE(line.size() <= 80, std::string(line));
}

TEST_CASE("a file without frames reports what it has") {
  const TempFolder folder;
  const SeriesRef busy = make_series({"oa.GpuBusy", "GPU Busy", "%"}, Scope::gpu, "oa", "", "RenderBasic");
  const std::string path =
      write_capture(folder, {}, {.readings = {{busy, second, 10.0}, {busy, 3 * second, 20.0}}});
  CHECK(query_report(
            path,
            "[.frames, .duration_s, .fps.mean, .frame_time_ms.p99, .queues, .bound_by, .energy.total_j]") ==
        R"([0,2,null,null,[],"unknown",null])");
  CHECK(query_report(path, ".oa") == R"({"set":"RenderBasic","metrics":{"GpuBusy":15}})");
  CHECK(contains(text_of(path), "OA metrics: RenderBasic"));
  CHECK(!contains(text_of(path), "fps"));
  CHECK(contains(text_of(write_capture(folder, {}, {})), "no frames and no readings"));
  if (!lacks_program("chromium")) CHECK(contains(check_in_browser(folder, path), "plots drawn: 1 of 1\n"));
}

TEST_CASE("energy comes from the counter of the game's GPU, and from no other") {
  const TempFolder folder;
  const SeriesRef idle = make_series(metrics::gpu_energy, Scope::gpu, "hwmon", "a");
  const SeriesRef used = make_series(metrics::gpu_energy, Scope::gpu, "hwmon", "b");
  const SeriesRef power = make_series(metrics::gpu_power, Scope::gpu, "hwmon", "b");
  Batch batch{
      .frames = {{0, 0, second}, {1, second, 4 * second}},
      .readings = {
          {idle, second, 0.0}, {used, second, 500.0}, {idle, 3 * second, 2.0}, {used, 3 * second, 700.0}}};
  CHECK(query_report(write_capture(folder, {}, batch), ".energy.total_j") == "null");
  batch.readings.insert(batch.readings.end(), {{power, second, 1.0}, {power, 3 * second, 1.0}});
  CHECK(query_report(write_capture(folder, {.gpu_id = "b"}, batch), ".energy") ==
        R"({"total_j":400,"per_frame_j":200,"source":"counter"})");
}

TEST_CASE("a long run shows its hitches in every form, and names stay text") {
  const TempFolder folder;
  const std::string name = "=1+1 </script><img src=x onerror=alert(1)><!-- \"&amp;\" \x1b[2J";
  const std::string path = write_game(folder, name);
  CHECK(query_report(path,
                     "[.bound_by, (.hitches | length), (.hitches | max_by(.frame_time_ms) | (.time_s, "
                     ".frame_time_ms | round), .cause)]") == R"(["gpu",15,61,250,"pipeline"])");
  CHECK(query_report(path, ".game") == name);
  CHECK(!contains(shell(R"("$RINGSIDE_PROGRAM" report "$1" --json)", {path}), "\x1b"));
  CHECK(!contains(text_of(path), "\x1b"));
  CHECK(contains(text_of(path), "1:01.00"));

  if (lacks_program("chromium")) return;
  const std::string found = check_in_browser(folder, path);
  for (const char* line :
       {R"(title: =1+1 &lt;/script&gt;&lt;img src=x onerror=alert(1)&gt;&lt;!-- "&amp;amp;" ?[2J)",
        "images and links: 0", "plots drawn: 16 of 16", "whole: 0:00.0 to 1:40.0", "highest point at: 61",
        "dragged: 0:25.0 to 1:15.0", "wheel zooms in: true", "sensor plots follow: true",
        "double-clicked: 0:00.0 to 1:40.0", "worst: 1:00.00 to 1:02.00", "under the pointer: 250",
        "first hitch: 0:06.50 to 0:07.50"}) {
    CHECK_MESSAGE(contains(found, line + std::string("\n")), found);
  }
}

TEST_CASE("the page never takes the place of a capture") {
  const TempFolder folder;
  const std::string path = write_capture(folder, {}, {});
  const std::string before = read_file(path);
  CHECK(run({ringside_program(), "report", sample_path(), "--html", path}).exit_code == 1);
  CHECK(read_file(path) == before);
}
