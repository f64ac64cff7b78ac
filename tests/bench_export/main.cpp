// Times the diagnosis, and `export`, `compare` and the importers as users run them.
#include <sys/resource.h>

#include <cstdio>
#include <stdexcept>

#include "capture/writer.hpp"
#include "sampler/base/text.hpp"
#include "tests/diagnosis/model_game.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace ringside::test {
namespace {

constexpr std::size_t frames_per_second = 240, submissions_per_frame = 20;

void print(std::string_view what, std::size_t frames, Nanos time) {
  std::fputs(text("{:<36}{:>9}{:>11.1f}{:>13.0f}\n", what, frames, to_milliseconds(time),
                  static_cast<double>(time) / static_cast<double>(frames))
                 .c_str(),
             stdout);
}

Nanos time_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  const auto nanos = [](timeval time) {
    return Nanos{time.tv_sec} * second + Nanos{time.tv_usec} * microsecond;
  };
  return nanos(usage.ru_utime) + nanos(usage.ru_stime);
}

void time_command(std::string_view what, std::size_t frames, Words command) {
  command.insert(command.begin(), ringside_program());
  const Nanos before = time_of_children();
  const Outcome outcome = run(command);
  if (outcome.exit_code != 0) throw std::runtime_error(outcome.err);
  print(what, frames, time_of_children() - before);
}

// A threaded game with a hitch every two seconds.
std::vector<Batch> play(std::size_t frames) {
  ModelGame game{
      .cpu = 3 * millisecond, .gpu = second / frames_per_second, .threaded = true, .frames = frames + 1};
  for (std::size_t frame = 100; frame < frames; frame += 2 * frames_per_second)
    game.stalls[frame] = {frame % 7 < 3 ? Cause::cpu : Cause::pipeline, 30 * millisecond};
  return game.play();
}

void write_capture(const std::string& path, const std::vector<Batch>& batches,
                   std::size_t frames_with_submissions) {
  CaptureWriter writer(path, {.game = "model"}, 0);
  writer.add({.queues = {{0, "graphics"}}});
  for (Batch batch : batches) {
    for (const Frame& frame : batch.frames) {
      const Nanos part = frame.gpu_busy / static_cast<Nanos>(submissions_per_frame);
      for (std::size_t count = 0; count < submissions_per_frame && frame.index <= frames_with_submissions;
           ++count) {
        const Nanos started = frame.gpu_begin + static_cast<Nanos>(count) * part;
        batch.submissions.push_back(
            {0, false, false, frame.index, frame.first_submit, frame.first_submit, started, started + part});
      }
    }
    writer.add(batch);
  }
  writer.finish();
}

void measure(std::size_t seconds) {
  const std::size_t frames = seconds * frames_per_second;
  const std::vector<Batch> batches = play(frames);
  const Nanos before = read_clock(CLOCK_THREAD_CPUTIME_ID);
  diagnose(batches);
  print("diagnosis alone", frames, read_clock(CLOCK_THREAD_CPUTIME_ID) - before);

  const TempFolder folder;
  const std::string capture = folder / "frames.jsonl.zst", detailed = folder / "detailed.jsonl.zst";
  write_capture(capture, batches, 0);
  for (const std::string format : {"csv", "mangohud", "presentmon"}) {
    time_command("export -f " + format, frames, {"export", capture, "-f", format, "-o", folder / format});
    time_command("report on that", frames, {"report", folder / format});
  }
  time_command("compare two captures", frames, {"compare", capture, capture});
  time_command("compare --html", frames, {"compare", capture, capture, "--html", folder / "page.html"});

  // Perfetto opens a few minutes of submissions at most.
  const std::size_t traced = std::min(frames, 60 * frames_per_second);
  write_capture(detailed, play(traced), traced);
  time_command("export -f perfetto, 20 submits", traced, {"export", detailed, "-o", folder / "trace.json"});
}

}  // namespace
}  // namespace ringside::test

int main() try {
  std::printf("%-36s%9s%11s%13s\n", "CPU time at 240 fps", "frames", "ms", "ns a frame");
  for (const std::size_t seconds : {10, 3600}) ringside::test::measure(seconds);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
