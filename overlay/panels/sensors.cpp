#include <algorithm>
#include <array>

#include "overlay/panels/panels.hpp"
#include "sampler/common_metrics.hpp"

namespace ringside::overlay {
namespace {

constexpr double gibibyte = 1 << 30;

// A figure and what stands round it. Each has a fixed place, so that nothing moves when digits change.
struct Slot {
  std::optional<double> value;
  std::string unit;
  int decimals = 0;
};
using Line = std::array<Slot, 4>;

bool is_empty(const Line& line) {
  return std::none_of(line.begin(), line.end(), [](const Slot& slot) { return slot.value; });
}

void draw_line(Page& page, std::string_view title, const Line& line) {
  if (is_empty(line)) return;
  constexpr std::array<float, 4> digit_edges{58, 122, 188, 256};
  const float top = page.take();
  page.canvas.write(page.x, top, title, palette::label, Font::small);
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (!line[i].value) continue;
    page.canvas.write_right(page.x + digit_edges[i], top, fixed(line[i].value, line[i].decimals),
                            palette::text);
    page.canvas.write(page.x + digit_edges[i] + 3, top, line[i].unit, palette::label, Font::small);
  }
}

}  // namespace

void draw_sensors(Page& page, const Snapshot& snapshot) {
  Line gpu{{{{}, "MHz"}, {{}, "W"}, {{}, "°C"}, {{}, "GiB", 1}}};
  Line cpu{{{{}, "%"}, {{}, "% core"}, {{}, "°C"}, {{}, "GiB RAM", 1}}};
  std::optional<double> memory_size;
  const std::array<std::pair<std::string_view, std::optional<double>*>, 9> wanted{{
      {metrics::gpu_clock.name, &gpu[0].value},
      {metrics::gpu_power.name, &gpu[1].value},
      {metrics::gpu_temperature.name, &gpu[2].value},
      {metrics::gpu_memory_used.name, &gpu[3].value},
      {metrics::gpu_memory_total.name, &memory_size},
      {metrics::cpu_load.name, &cpu[0].value},
      {metrics::cpu_busiest_core.name, &cpu[1].value},
      {metrics::cpu_temperature.name, &cpu[2].value},
      {metrics::ram_used.name, &cpu[3].value},
  }};
  std::string limits;
  for (const Reading& reading : snapshot.readings) {
    const Series& series = *reading.series;
    if (!reading.value || series.scope == Scope::game || !is_games_gpu(snapshot, series.device)) continue;
    if (*reading.value > 0 && series.is(metrics::gpu_throttled))
      limits += (limits.empty() ? " " : ", ") + series.instance;
    for (const auto& [name, value] : wanted) {
      if (!*value && series.name == name)
        *value = series.unit == "B" ? *reading.value / gibibyte : *reading.value;
    }
  }
  if (memory_size) gpu[3].unit = "/ " + fixed(memory_size, *memory_size < 9.95 ? 1 : 0, " GiB");

  if (is_empty(gpu) && is_empty(cpu) && limits.empty()) return;
  page.rule();
  draw_line(page, "GPU", gpu);
  if (!limits.empty()) page.paragraph("Throttled:" + limits, palette::alarm, 1);
  draw_line(page, "CPU", cpu);
}

}  // namespace ringside::overlay
