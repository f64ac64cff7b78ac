// CPU time and memory of the viewer on captures at 240 fps with 20 submits a frame.
// Usage: bench_view [MINUTES...]
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "tests/view/scripted_capture.hpp"
#include "tools/view/screen.hpp"

using namespace ringside;

namespace {

template <typename Work>
double milliseconds_each(int times, const Work& work) {
  const Nanos begin = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  for (int i = 0; i < times; ++i) work(i);
  return to_milliseconds(read_clock(CLOCK_PROCESS_CPUTIME_ID) - begin) / times;
}

void measure(int minutes) {
  const auto path =
      std::filesystem::temp_directory_path() / ("bench_view-" + std::to_string(getpid()) + ".jsonl.zst");
  test::write_capture(path, test::ScriptedGame(second / 240, 20), 60 * second * minutes);
  std::optional<tools::Replay> opened;
  const double open = milliseconds_each(1, [&](int) { opened.emplace(path); });
  std::filesystem::remove(path);
  if (!opened) return;

  tools::Replay& replay = *opened;
  tools::Player player(replay.begin(), replay.end());
  tools::Screen screen;
  const auto draw_at = [&](Nanos time) {
    player.seek(time);
    screen.draw(replay, player, 1280, 720);
  };
  const double seek = milliseconds_each(
      50, [&](int i) { draw_at(replay.begin() + (replay.end() - replay.begin()) / 50 * (i * 17 % 50)); });
  const double play =
      milliseconds_each(200, [&](int i) { draw_at(replay.begin() + 20 * second + i * second / 60); });
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%7d %8.2f %9.1f %12.1f %10ld\n", minutes, open / 1000, seek, play, usage.ru_maxrss / 1024);
}

}  // namespace

int main(int argc, char** argv) {
  std::puts("minutes  open, s  seek, ms  picture, ms  peak, MiB");
  for (int i = 1; i < argc; ++i) measure(std::stoi(argv[i]));
  if (argc > 1) return 0;
  for (const int minutes : {1, 60}) measure(minutes);
}
