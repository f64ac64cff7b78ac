// What recording costs a game, and what a report costs its user.
// Usage: bench_capture [--minutes N] [--keep FILE] [--scale TIMES]. The default is an hour.
// --scale only sets the report's time against that of a run so many times as long.
#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "capture/record/recorder.hpp"
#include "capture/writer.hpp"
#include "sampler/base/descriptor.hpp"
#include "sampler/base/text.hpp"
#include "tests/capture/busy_game.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

constexpr double most_seconds = 5, most_memory = 200, most_output = 10;  // for an hour; sizes in MB

double heap_megabytes() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

double megabytes_of(const std::string& path) { return static_cast<double>(fs::file_size(path)) / 1e6; }

// The game's time runs as fast as the recorder takes it, with a flush for each of its 100 ms.
void measure_recorder(const BusyGame::Shape& shape, bool capturing) {
  constexpr Nanos length = 40 * second;
  const TempFolder folder;
  BusyGame game(shape);
  const double heap_before = heap_megabytes();
  Recorder recorder(folder.path(), true);
  if (capturing) recorder.start({folder / "capture"}, BusyGame::start);
  Nanos cpu = 0;
  while (game.elapsed() < length) {
    std::vector<std::shared_ptr<const Batch>> batches;
    for (Nanos time = 0; time < 100 * millisecond; time += shape.batch_time) batches.push_back(game.next());
    const Nanos before = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    for (const auto& batch : batches) recorder.add(batch);
    if (capturing) recorder.flush(10 * second);
    cpu += read_clock(CLOCK_PROCESS_CPUTIME_ID) - before;
  }
  std::puts(text("{:<16} {:>5} {:>8} {:>10.3f} {:>8.1f} {:>9}",
                 capturing ? "and a capture" : "flight recorder", shape.fps, shape.submits,
                 100 * to_seconds(cpu) / to_seconds(length), heap_megabytes() - heap_before,
                 capturing ? text("{:.1f}", megabytes_of(folder / "capture") * 60 / to_seconds(length)) : "")
                .c_str());
}

std::string write_run(const std::string& path, Nanos length) {
  BusyGame game({.fps = 240, .worst_at = length * 2 / 3, .worst_wait = 333 * millisecond});
  CaptureWriter writer(path, BusyGame::subject(), BusyGame::start);
  while (game.elapsed() < length) {
    writer.add(*game.next());
    if (game.elapsed() % (100 * millisecond) == 0) writer.flush();
  }
  writer.finish();
  return writer.path();
}

rusage children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage;
}

double cpu_seconds(const rusage& usage) {
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

// Peak memory is the highest of all runs so far, so the hungriest comes last.
bool measure_report(const std::string& path, const Words& options) {
  Words command{ringside_program(), "report", path};
  command.insert(command.end(), options.begin(), options.end());
  const double cpu_before = cpu_seconds(children());
  const Nanos before = now();
  const Outcome outcome = run(command);
  const double wall = to_seconds(now() - before),
               peak = static_cast<double>(children().ru_maxrss) * 1024 / 1e6;
  const double output = static_cast<double>(outcome.out.size()) / 1e6;
  const bool met =
      outcome.exit_code == 0 && wall <= most_seconds && peak <= most_memory && output <= most_output;
  std::puts(text("{:<16} {:>7.2f} {:>7.2f} {:>8.0f} {:>10.2f}  {}", options.empty() ? "text" : options[0],
                 cpu_seconds(children()) - cpu_before, wall, peak, output, met ? "met" : "MISSED")
                .c_str());
  std::fputs(outcome.err.c_str(), stderr);
  return met;
}

void drop_from_cache(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  fdatasync(file.get());
  posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
}

// Both files come from the disk. The short file is read as many times as the long one is longer, half before
// it and half after, so that both meet the same machine.
bool measure_scaling(const std::string& short_path, int minutes, int times) {
  const TempFolder folder;
  const std::string long_path = write_run(folder / "long.jsonl.zst", Nanos{minutes} * times * 60 * second);
  std::puts(text("Reports of {} and of {} minutes, whose file is {:.2f} times as large", minutes,
                 minutes * times, megabytes_of(long_path) / megabytes_of(short_path))
                .c_str());
  std::puts("  short CPU s  long CPU s   ratio  peak MB");
  bool succeeded = true;
  const auto seconds_for = [&](const std::string& path, int count) {
    const double before = cpu_seconds(children());
    for (int i = 0; i < count; ++i) {
      drop_from_cache(path);
      succeeded &= run({ringside_program(), "report", path}).exit_code == 0;
    }
    return cpu_seconds(children()) - before;
  };
  for (int round = 0; round < 3; ++round) {
    const double earlier = seconds_for(short_path, times / 2), longer = seconds_for(long_path, 1);
    const double shorter = (earlier + seconds_for(short_path, times - times / 2)) / times;
    std::puts(text("{:>13.3f} {:>11.3f} {:>7.2f} {:>8.0f}", shorter, longer, longer / shorter,
                   static_cast<double>(children().ru_maxrss) * 1024 / 1e6)
                  .c_str());
    std::fflush(stdout);
  }
  return succeeded;
}

}  // namespace

int main(int argc, char** argv) {
  const TempFolder folder;
  std::string path = folder / "run.jsonl.zst";
  int minutes = 60, scale = 0;
  for (int i = 1; i + 1 < argc; i += 2) {
    if (argv[i] == std::string_view("--minutes")) minutes = std::atoi(argv[i + 1]);
    if (argv[i] == std::string_view("--keep")) path = argv[i + 1];
    if (argv[i] == std::string_view("--scale")) scale = std::atoi(argv[i + 1]);
  }
  path = write_run(path, minutes * 60 * second);
  if (scale > 0) return measure_scaling(path, minutes, scale) ? 0 : 1;
  std::puts(text("Report of {} minutes at 240 fps with 20 submits a frame, a file of {:.0f} MB", minutes,
                 megabytes_of(path))
                .c_str());
  std::puts("                   CPU s  wall s  peak MB  output MB");
  std::puts(
      text("{:<16} {:>15} {:>8} {:>10}", "an hour's limit", most_seconds, most_memory, most_output).c_str());
  bool reported = true;
  for (const Words& options : {Words{}, Words{"--json"}, Words{"--html", "-"}})
    reported &= measure_report(path, options);

  std::puts("\nRecording          fps  submits  % of core  heap MB  MB a min");
  for (const BusyGame::Shape shape : {BusyGame::Shape{144, 1}, {144, 20}, {5000, 5}}) {
    for (const bool capturing : {false, true}) measure_recorder(shape, capturing);
  }
  return reported ? 0 : 1;
}
