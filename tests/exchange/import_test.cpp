#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "capture/import/cells.hpp"
#include "capture/report/report.hpp"
#include "sampler/base/text.hpp"
#include "tests/exchange/logs.hpp"

namespace ringside::test {
namespace {

using Times = FrameTimes;

constexpr std::string_view system_lines =
    "os,cpu,gpu,ram,kernel,driver,cpuscheduler\n"
    "Debian,Some CPU,llvmpipe (LLVM 15, 256 bits),16318412,6.1.0,Mesa 22.3,schedutil\n";
constexpr std::string_view new_rows =
    "fps,frametime,cpu_load,cpu_power,gpu_load,gpu_temp,gpu_vram_used,elapsed\n"
    "120.005,8.333,12.5,0,97,61,1.5,8400000\n"
    "60,16.6667,12.5,0,97,61,1.5,25100000\n"
    "0.81,1234.5,12.5,0,99,63,1.5,1259600000\n";
Times mangohud_times() { return {8'333'000, 16'666'700, 1'234'500'000}; }
std::string mangohud_log() { return std::string(system_lines).append(new_rows); }

const SeriesSummary& series(const Summary& summary, std::string_view name) {
  const auto found = std::find_if(summary.series.begin(), summary.series.end(),
                                  [&](const SeriesSummary& entry) { return entry.series->name == name; });
  REQUIRE(found != summary.series.end());
  return *found;
}

// A row with `ms` between presents, 1 ms in the call, and 3 ms of GPU work from 0.5 ms after it.
std::string presentmon_row(std::string_view name, int pid, std::string_view swapchain, double time,
                           double ms) {
  return text("{},{},{},{},{},1.0,{},{},3.0,3.0\n", name, pid, swapchain, time, ms, ms - 1, ms - 0.5);
}
constexpr std::string_view presentmon_header =
    "\xef\xbb\xbf"
    "Application,ProcessID,SwapChainAddress,TimeInMs,MsBetweenPresents,MsInPresentAPI,MsCPUBusy,MsGPULatency,"
    "MsGPUTime,MsGPUBusy\n";

TEST_CASE("a MangoHud log gives its frames, system and sensors") {
  const Summary summary = read_text(mangohud_log(), "vk_cube_2027-01-02_14-07-42.csv").summary;
  CHECK(summary.frame_times == mangohud_times());
  CHECK(summary.file.format == "MangoHud log");
  CHECK(summary.file.subject.game == "vk_cube");
  CHECK(summary.file.subject.gpu_name == "llvmpipe (LLVM 15, 256 bits)");
  CHECK(summary.file.subject.driver == "Mesa 22.3");
  CHECK(summary.file.notes.empty());
  CHECK(summary.verdict.bound_by == Cause::gpu);
  CHECK(series(summary, "gpu.temperature").values.max() == 63);
  CHECK(series(summary, "gpu.memory_used").values.mean() == 1610612736);
  CHECK(series(summary, "cpu.power").values.count() == 0);
}

TEST_CASE("an old MangoHud log is in microseconds, and samples frames") {
  const Summary summary =
      read_text("v1\nv0.6.8\n---------------------SYSTEM INFO---------------------\n" +
                std::string(system_lines) +
                "--------------------FRAME METRICS--------------------\n"
                "fps,frametime,gpu_load,elapsed\n"
                "inf,0,0,100\n125,8000,0,100000000\n100,10000,0,200000000\n125,8000,0,300000000\n")
          .summary;
  CHECK(summary.frame_times == Times{8'000'000, 10'000'000, 8'000'000});
  CHECK(summary.duration_seconds() == doctest::Approx(0.208));
  CHECK(summary.file.subject.driver == "Mesa 22.3");
  CHECK(summary.verdict.bound_by == Cause::unknown);
  REQUIRE(summary.file.notes.size() == 2);
  CHECK(contains(summary.file.notes[1], "log_interval=0"));
}

TEST_CASE("a log gives the same frames after a spreadsheet has saved it") {
  const std::string log = mangohud_log(), german = replaced(replaced(log, ",", ";"), ".", ",");
  const std::string quoted = "\"" + replaced(replaced(log, ",", "\",\""), "\n", "\"\n\"") + "\"\n";
  for (const std::string& saved : {
           "\xef\xbb\xbf" + replaced(log, "\n", "\r\n"),
           replaced(log, ",", "\t"),
           replaced(log, ",", " , "),
           replaced(log, "\n", ",,\n,,,\n\n"),
           "Benchmark of Tuesday\n\n" + replaced(log, "fps,frametime", "FPS,Frame Time"),
           "sep=;\n" + german,
           replaced(german, "1234,5", "1.234,5"),
           replaced(german, "1234,5", "1\u00a0234,5"),
           replaced(german, "1259600000", "1,26E+09"),
           replaced(log, "1234.5", "\"1,234.50\""),
           quoted,
           replaced(quoted, ".", ","),
           log.substr(0, log.size() - 1),
           "```csv\n" + log + "```\n",
           replaced(log, "\n60,", "\n# level 2, 60 fps\n#boss,,,\n60,"),
       }) {
    INFO(saved);
    const Summary summary = read_text(saved).summary;
    CHECK(summary.frame_times == mangohud_times());
    CHECK(!summary.file.cut_off);
  }
}

TEST_CASE("a log that cannot be read is refused with the cause") {
  const std::string log = mangohud_log();
  CHECK(contains(refusal(replaced(log, "16.6667", "16.Jun")),
                 "line 5: \"16.Jun\" under frametime is not a number"));
  CHECK(contains(refusal(replaced(log, "16.6667", "16,6667")), "line 5 has 9 cells under 8"));
  CHECK(contains(refusal(replaced(log, "16.6667", "\"16,6667\"")), "another decimal mark"));
  CHECK(contains(refusal(replaced(log, "16.6667", "166667")), "neither in ms nor in µs"));
  CHECK(contains(refusal(replaced(log, "8400000", "99000000")), "Sort the rows"));
  CHECK(contains(refusal(replaced(log, "cpu_power", "frametime")), "two columns named frametime"));
  CHECK(contains(refusal(replaced(log, "\n", "\r")), "CR alone"));
  CHECK(contains(refusal("fps,frametime\n"), "no frames"));
  CHECK(contains(refusal("frame_time_ms;x\n16,667;1\n"), "decimal comma or a thousands comma"));
  CHECK(contains(refusal("frame_time_ms\n1e300\n"), "too long"));
  CHECK(contains(refusal("frame,frame_time_ms\n1,8\n2,9\nTotal,17\n"), "line 4: \"Total\""));
  std::string wide = "\xff\xfe";
  for (const char letter : log) wide += {letter, '\0'};
  CHECK(contains(refusal(wide), "UTF-16"));
}

TEST_CASE("half a last row is left out, and the log is marked as cut off") {
  const std::string row = "100,10,12.5,0,99,63,1.5,1269600000";
  for (std::size_t length = 1; length < row.size(); ++length) {
    if (length == row.rfind(',') + 1) continue;  // every cell that is there is whole
    INFO(row.substr(0, length));
    const Summary summary = read_text(mangohud_log() + row.substr(0, length)).summary;
    CHECK(summary.frame_times == mangohud_times());
    CHECK(summary.file.cut_off);
  }
  CHECK(contains(refusal(mangohud_log() + "100,10,12.5,0,99,63,1.5,12696\n"), "Sort the rows"));
}

TEST_CASE("a row that begins with # is not taken for a comment") {
  CHECK(contains(refusal(replaced(mangohud_log(), "\n60,", "\n#NUM!,")), "line 5: \"#NUM!\" under fps"));
  CHECK(contains(refusal("frame_time_ms\n8\n#DIV/0!\n9\n"), "line 3"));
  CHECK(contains(refusal("fps,frametime\n100,10\n#WERT!,#WERT!\n100,10\n"), "line 3"));
  CHECK(read_text(replaced(mangohud_log(), "\n60,", "\n#N/A,")).summary.frame_times == mangohud_times());
  const std::string row = presentmon_row("#DRIVE Rally.exe", 7, "0x1", 10, 10);
  CHECK(read_text(std::string(presentmon_header) + row).summary.file.subject.game == "#DRIVE Rally.exe");
}

TEST_CASE("MangoHud's unit may come from a later row, and its summary points to its log") {
  CHECK(read_text("fps,frametime\n,8000\n100,10000\n").summary.frame_times == Times{8'000'000, 10'000'000});
  CHECK(read_text(replaced(mangohud_log(), "\n120.005,", "\n,")).summary.frame_times == mangohud_times());
  CHECK(contains(refusal("fps,frametime\n,8\n,10\n"), "its fps column is empty"));
  CHECK(contains(refusal("0.1% Min FPS,1% Min FPS,97% Percentile FPS,Average FPS\n19.2,19.3,252.8,67.9"),
                 "Give the log beside it"));
}

TEST_CASE("a first row in which MangoHud logged the machine's uptime is no frame") {
  const auto times_after = [](const std::string& first_row) {
    return read_text("fps,frametime,elapsed\n" + first_row + "\n100,10000,90010000000\n").summary.frame_times;
  };
  CHECK(times_after("4.71e-05,21224000000,40000") == Times{10'000'000});
  CHECK(times_after("0.00,21224000000,40000") == Times{10'000'000});
  CHECK(read_text("fps,frametime\n0.00,21224000\n100,10\n").summary.frame_times == Times{10'000'000});
  CHECK(times_after("0.0111,90000000,90000000000") == Times{90'000'000'000, 10'000'000});
}

TEST_CASE("another tool's log does not say that nothing was dropped") {
  const Summary summary = read_text(mangohud_log()).summary;
  CHECK(contains(json_report(summary), "\"dropped\":null"));
  CHECK(!contains(text_report(summary), "dropped"));
}

TEST_CASE("grouped numbers read back in every style") {
  std::mt19937 random(3);
  for (int round = 0; round < 2000; ++round) {
    const std::uint64_t whole = random() >> (random() % 32), hundredths = random() % 100;
    for (const auto& [group, mark] :
         {std::pair(",", '.'), {".", ','}, {" ", ','}, {"\u202f", ','}, {"'", '.'}}) {
      std::string cell = std::to_string(whole);
      for (std::size_t at = cell.size(); at > 3;) cell.insert(at -= 3, group);
      cell += text("{}{:02}", mark, hundredths);
      INFO(cell);
      CHECK(parse_number(cell, mark) == static_cast<double>(whole * 100 + hundredths) / 100);
      CHECK(decimal_mark_in(cell) == mark);
    }
  }
  CHECK(parse_number("\u22121 200,5", ',') == -1200.5);
  CHECK(decimal_mark_in("16.667") == 0);
  CHECK(decimal_mark_in("0,667") == ',');
  CHECK(decimal_mark_in("6.1.0") == 0);
}

TEST_CASE("PresentMon's three layouts give the same frames") {
  const std::string current = std::string(presentmon_header) + presentmon_row("game.exe", 7, "0x1", 10, 10) +
                              presentmon_row("game.exe", 7, "0x1", 22, 12);
  const std::string v1 =
      "Application,ProcessID,SwapChainAddress,Dropped,TimeInSeconds,msInPresentAPI,msBetweenPresents,"
      "msUntilRenderComplete,msUntilRenderStart,msGPUActive\n"
      "game.exe,7,0x1,0,0.010,1.0,10.0,3.5,0.5,3.0\ngame.exe,7,0x1,1,0.022,1.0,12.0,3.5,0.5,3.0\n";
  const std::string v2 =
      "Application,ProcessID,SwapChainAddress,CPUStartTime,FrameTime,CPUBusy,CPUWait,GPULatency,GPUTime,"
      "GPUBusy,"
      "DisplayedTime\n"
      "game.exe,7,0x1,0.0,10.0,9.0,1.0,10.5,3.0,3.0,NA\ngame.exe,7,0x1,10.0,12.0,11.0,1.0,12.5,3.0,3.0,NA\n";
  for (const std::string& log : {current, v1, v2}) {
    INFO(log);
    const Contents contents = read_text(log);
    CHECK(contents.summary.file.format == "PresentMon CSV");
    CHECK(contents.summary.file.subject.game == "game.exe");
    REQUIRE(contents.summary.frame_times == Times{10 * millisecond, 12 * millisecond});
    const Frame& frame = contents.frames[1];
    CHECK(frame.in_present == millisecond);
    CHECK(frame.thread_cpu == 11 * millisecond);
    CHECK(frame.gpu_busy == 3 * millisecond);
    CHECK(frame.gpu_begin == 22'500'000);
    CHECK(frame.gpu_end == 25'500'000);
  }
}

TEST_CASE("of several processes and windows in a PresentMon file, the game's main one is read") {
  std::vector<std::string> rows;
  for (int count = 1; count <= 60; ++count) {
    rows.push_back(presentmon_row("dwm.exe", 1, "0x9", 5 * count, 5));
    if (count <= 30)
      rows.push_back(
          presentmon_row("game.exe", 7, count <= 20 ? "0xB" : "0xA", 10 * count, count <= 20 ? 10 : 11));
    if (count <= 3) rows.push_back(presentmon_row("game.exe", 7, "0xC", 90 * count, 90));
    if (count <= 9) rows.push_back(presentmon_row("browser.exe", 8, "0xA", 30 * count, 30));
  }
  Times expected(20, 10 * millisecond);
  expected.resize(30, 11 * millisecond);
  for (const bool sorted_by_a_user : {false, true}) {
    if (sorted_by_a_user) std::sort(rows.rbegin(), rows.rend());
    std::string log(presentmon_header);
    for (const std::string& row : rows) log += row;
    const Summary summary = read_text(log).summary;
    CHECK(summary.frame_times == expected);
    REQUIRE(summary.file.notes.size() == 2);
    CHECK(contains(summary.file.notes[0], "dwm.exe (60 frames), browser.exe (9 frames)"));
    CHECK(contains(summary.file.notes[1], "other windows: 3"));
  }
}

TEST_CASE("PresentMon's columns give a verdict and a hitch's cause") {
  const auto read_run = [](double in_present, double gpu, double slow_gpu) {
    std::string log = "Application,MsBetweenPresents,MsInPresentAPI,MsGPUBusy\n";
    for (int row = 0; row < 200; ++row)
      log += text("game.exe,{},{},{}\n", row == 101 ? 40 : 10,
                  row == 100 && slow_gpu > gpu ? in_present + 30 : in_present, row == 100 ? slow_gpu : gpu);
    const Summary summary = read_text(log).summary;
    REQUIRE(summary.hitches.size() == 1);
    return text("{} {}", name_of(summary.verdict.bound_by), name_of(summary.hitches[0].cause));
  };
  CHECK(read_run(6, 9.8, 39.8) == "gpu gpu");
  CHECK(read_run(0.2, 4, 4) == "cpu cpu");
  CHECK(read_run(6, 4, 34) == "display gpu");
}

}  // namespace
}  // namespace ringside::test
