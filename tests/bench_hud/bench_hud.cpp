// Thread CPU time of one HUD update: adding a batch, building the snapshot and drawing it.
#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include "overlay/panels/hud_renderer.hpp"
#include "tests/hud/scripted_game.hpp"

using namespace ringside;

namespace {

Nanos cpu_time() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

double median_microseconds(std::vector<Nanos>& times) {
  std::sort(times.begin(), times.end());
  return static_cast<double>(times[times.size() / 2]) / microsecond;
}

double heap_mebibytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / (1 << 20);
}

// In the 100 ms between two updates, a game pushes our data out of the core's own caches.
void evict_caches(std::vector<char>& ballast) {
  for (std::size_t i = 0; i < ballast.size(); i += 64) ++ballast[i];
  asm volatile("" : : "r"(ballast.data()) : "memory");
}

void measure(const HudOptions& options, Nanos frame_time, int submits) {
  std::vector<char> ballast(64 << 20);
  const double heap_before = heap_mebibytes();
  test::ScriptedGame game(frame_time, submits);
  SnapshotBuilder builder;
  const Snapshot first = game.play(builder, 6 * second, false);
  const Nanos start = cpu_time();
  HudRenderer renderer;
  const HudImage* image = &renderer.render(first, options);
  const Nanos setup = cpu_time() - start;

  std::vector<Nanos> build, warm, cold;
  for (int update = 0; update < 100; ++update) {
    const bool evict = update >= 50;
    if (update % 50 == 10) game.stutter(48 * millisecond);
    const Batch batch = game.next();
    if (evict) evict_caches(ballast);
    const Nanos begin = cpu_time();
    builder.add(batch);
    const Snapshot snapshot = game.snapshot(builder, options.preset == Preset::timeline);
    if (!evict) build.push_back(cpu_time() - begin);
    image = &renderer.render(snapshot, options);
    (evict ? cold : warm).push_back(cpu_time() - begin);
  }
  std::printf("%-9s %-6s %6.0f %7d %5ux%-5u %9.0f %8.0f %8.0f %9.1f %9.1f\n",
              preset_names[static_cast<int>(options.preset)].data(), options.scale > 1 ? "4K" : "1080p",
              1 / to_seconds(frame_time), submits, image->width, image->height, median_microseconds(build),
              median_microseconds(warm), median_microseconds(cold), to_milliseconds(setup),
              heap_mebibytes() - heap_before);
}

}  // namespace

int main() {
  std::puts("One HUD update, of which there are ten a second. Cold is with the core's caches emptied.");
  std::puts("preset    screen    fps submits   pixels    build, us warm, us cold, us setup, ms heap, MiB");
  for (const float scale : {1.F, 2.F}) {
    for (const Preset preset : {Preset::standard, Preset::detailed, Preset::timeline, Preset::minimal}) {
      measure({.preset = preset, .scale = scale}, second / 144, 20);
    }
  }
  measure({}, second / 5000, 1);
}
