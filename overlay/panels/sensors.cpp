#include <array>

#include "overlay/panels/panels.hpp"
#include "sampler/common_metrics.hpp"

namespace ringside::overlay {

void draw_sensors(Page& page, const Snapshot& snapshot) {
  std::optional<double> clock, power, temperature, used, size;
  const std::array<std::pair<const Metric*, std::optional<double>*>, 5> wanted{
      {{&metrics::gpu_clock, &clock},
       {&metrics::gpu_power, &power},
       {&metrics::gpu_temperature, &temperature},
       {&metrics::gpu_memory_used, &used},
       {&metrics::gpu_memory_total, &size}}};
  std::string limits;
  for (const Reading& reading : snapshot.readings) {
    const Series& series = *reading.series;
    if (!reading.value || series.scope != Scope::gpu || !is_games_gpu(snapshot, series.device)) continue;
    if (*reading.value > 0 && series.is(metrics::gpu_throttled)) {
      limits += (limits.empty() ? "throttled: " : ", ") + series.instance;
    }
    // The GPU's main sensor of a kind has no instance; its hot spot or its second GT has.
    if (!series.instance.empty()) continue;
    for (const auto& [metric, value] : wanted) {
      if (series.is(*metric)) *value = reading.value;
    }
  }
  if (!clock && !power && !temperature && !used && limits.empty()) return;

  // Everything has a fixed place, so that nothing moves when digits change or throttling comes and goes.
  Canvas& canvas = page.canvas;
  const float title = page.heading("GPU SENSORS"), top = page.take();
  canvas.write_right(page.right(), title, keep_start(limits, page.cells() - 6), palette::alarm, Font::small);
  const auto figure = [&](float edge, std::optional<double> value, int decimals, std::string_view unit) {
    if (!value) return;
    canvas.write_right(page.x + edge, top, fixed(value, decimals), palette::text);
    canvas.write(page.x + edge + 4, top, unit, palette::label, Font::small);
  };
  constexpr double gibibyte = 1 << 30;
  figure(28, clock, 0, "MHz");
  figure(106, power, 0, "W");
  figure(168, temperature, 0, "°C");
  if (used)
    figure(260, *used / gibibyte, 1,
           size ? "/ " + fixed(*size / gibibyte, *size < 9.95 * gibibyte ? 1 : 0, " GiB") : "GiB");
}

}  // namespace ringside::overlay
