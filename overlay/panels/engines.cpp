#include <algorithm>
#include <array>
#include <vector>

#include "overlay/panels/load_table.hpp"
#include "overlay/panels/panels.hpp"
#include "sampler/common_metrics.hpp"

namespace ringside::overlay {
namespace {

constexpr std::size_t most_engines = 12;

struct Engine : LoadRow {
  std::optional<double> wait, sema;

  bool has_depths() const { return queued || runnable || running || waiting || in_flight; }
  bool stalls() const { return wait >= 0.5 || sema >= 0.5; }
};

using Field = std::optional<double> Engine::*;
constexpr std::array<std::pair<std::string_view, Field>, 9> fields{{
    {metrics::gpu_busy.name, &Engine::busy_percent},
    {metrics::engine_busy.name, &Engine::busy_percent},
    {metrics::engine_queued.name, &Engine::queued},
    {metrics::engine_runnable.name, &Engine::runnable},
    {metrics::engine_running.name, &Engine::running},
    {metrics::engine_waiting.name, &Engine::waiting},
    {metrics::engine_in_flight.name, &Engine::in_flight},
    {metrics::engine_wait.name, &Engine::wait},
    {metrics::engine_sema.name, &Engine::sema},
}};
constexpr std::string_view whole_device = "total";

std::vector<Engine> engines_of(const Snapshot& snapshot, Scope scope) {
  std::vector<Engine> engines;
  for (const Reading& reading : snapshot.readings) {
    const Series& series = *reading.series;
    if (!reading.value || series.scope != scope) continue;
    const auto* field =
        std::find_if(fields.begin(), fields.end(), [&](auto entry) { return entry.first == series.name; });
    if (field == fields.end() || !is_games_gpu(snapshot, series.device)) continue;

    const bool total = series.instance.empty();
    const std::string_view name = total ? whole_device : series.instance;
    auto engine =
        std::find_if(engines.begin(), engines.end(), [&](const Engine& other) { return other.name == name; });
    if (engine == engines.end()) {
      if (engines.size() == most_engines) continue;
      engine = engines.insert(total ? engines.begin() : engines.end(), Engine{{name}});
    }
    (*engine).*field->second = reading.value;
  }
  // Drivers' totals repeat the busiest engine, so one is shown only for want of engines.
  const auto has_busy = [](const Engine& engine) { return engine.busy_percent.has_value(); };
  if (!engines.empty() && engines.front().name == whole_device &&
      std::any_of(engines.begin() + 1, engines.end(), has_busy)) {
    engines.erase(engines.begin());
  }
  return engines;
}

void draw_stalls(Page& page, const Engine& engine) {
  const float top = page.take(line_height - 3) - 2;
  page.canvas.write(page.x + 82, top, "wait " + fixed(engine.wait, 0, "%"), palette::label, Font::small);
  page.canvas.write(page.x + 146, top, "sema " + fixed(engine.sema, 0, "%"), palette::label, Font::small);
}

// Engines of which only the busy share is known go three to a line.
void draw_busy_only(Page& page, const std::vector<const Engine*>& engines) {
  constexpr float gap = 13;
  const float width = (page.width - 2 * gap) / 3;
  float top = 0;
  for (std::size_t i = 0; i < engines.size(); ++i) {
    if (i % 3 == 0) top = page.take(line_height + 5);
    const float x = page.x + static_cast<float>(i % 3) * (width + gap);
    page.canvas.write(x, top, keep_start(engines[i]->name, cells_in(width) - 4), palette::text);
    page.canvas.write_right(x + width, top, fixed(engines[i]->busy_percent, 0, "%"), palette::text);
    draw_bar(page.canvas, {x, top + line_height, width, 3}, engines[i]->busy_percent);
  }
}

void draw_section(Page& page, std::string_view title, const std::vector<Engine>& engines) {
  if (engines.empty()) return;
  const float top = page.heading(title);
  std::vector<const Engine*> busy_only;
  for (const Engine& engine : engines) {
    if (!engine.has_depths() && !engine.stalls()) {
      busy_only.push_back(&engine);
      continue;
    }
    draw_load_row(page, engine);
    if (engine.stalls()) draw_stalls(page, engine);
  }
  if (busy_only.size() < engines.size()) draw_load_titles(page, top);
  draw_busy_only(page, busy_only);
}

}  // namespace

void draw_engines(Page& page, const Snapshot& snapshot) {
  draw_section(page, "WHOLE GPU", engines_of(snapshot, Scope::gpu));
  // In a sandbox the driver tells of this process alone.
  draw_section(page, "THIS GAME ONLY", engines_of(snapshot, Scope::game));
}

}  // namespace ringside::overlay
