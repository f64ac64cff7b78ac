#include <algorithm>
#include <span>

#include "overlay/panels/panels.hpp"

namespace ringside::overlay {
namespace {

constexpr std::size_t most_clients = 8, most_engines = 6;
constexpr float gap = 4;

void draw_client(Page& page, const Client& client, std::span<const std::string> engines,
                 const ClientView& view) {
  Canvas& canvas = page.canvas;
  const float top = page.take(line_height - 1);
  const auto bytes = memory_in_use(client);
  canvas.write_right(page.right(), top, value_text(bytes ? std::optional<double>(*bytes) : std::nullopt, "B"),
                     palette::text);
  const std::string id =
      std::to_string(client.pid) + (view.by_process ? "" : " #" + std::to_string(client.id));
  const float name_end = canvas.write_right(page.right() - 68, top, id, palette::faint, Font::small);
  canvas.write(page.x, top, keep_start(client.name, cells_in(name_end - page.x - gap)),
               client.is_game ? palette::text : palette::label);
  if (engines.empty()) return;

  const float step = (page.width + gap) / static_cast<float>(engines.size()),
              height = view.numbers_on_bars ? 12 : 4;
  Rect bar{page.x, page.take(height + 4) + 1, step - gap, height};
  for (const std::string& name : engines) {
    const Client::Engine* engine = find_engine(client, name);
    const auto busy = engine != nullptr ? engine->busy_percent : std::nullopt;
    if (busy) draw_bar(canvas, bar, busy, view.numbers_on_bars ? palette::gpu_area : palette::running);
    if (view.numbers_on_bars)
      canvas.write_right(bar.right() - 2, bar.y - 3, fixed(busy, 0, "%"), palette::text, Font::small);
    bar.x += step;
  }
}

}  // namespace

void draw_clients(Page& page, const Snapshot& snapshot, const HudOptions& options) {
  if (!snapshot.clients) return;
  const ClientTable table = make_client_table(*snapshot.clients, options.clients, snapshot.subject.gpu_id);
  const auto rows = std::span(table.rows).first(std::min(table.rows.size(), most_clients));
  const auto engines = std::span(table.engines).first(std::min(table.engines.size(), most_engines));
  if (rows.empty() || !page.make_room(3 + 2 * static_cast<int>(rows.size()))) return;

  const float top =
      page.heading(snapshot.clients->scope == Scope::game ? "CLIENTS, THIS GAME ONLY" : "GPU CLIENTS");
  page.canvas.write_right(page.right() - 68, top, "pid", palette::label, Font::small);
  page.canvas.write_right(page.right(), top, "memory", palette::label, Font::small);
  const float titles = page.take(line_height - 3) - 2;
  for (std::size_t i = 0; i < engines.size(); ++i) {
    const float step = (page.width + gap) / static_cast<float>(engines.size());
    page.canvas.write(page.x + step * static_cast<float>(i), titles, keep_start(engines[i], cells_in(step)),
                      palette::running, Font::small);
  }
  for (const Client& client : rows) draw_client(page, client, engines, options.clients);
  if (rows.size() < table.rows.size()) {
    page.paragraph(std::to_string(table.rows.size() - rows.size()) + " more in ringside top", palette::faint,
                   1);
  }
}

}  // namespace ringside::overlay
