#include "tools/top/layout.hpp"

#include <algorithm>
#include <cmath>

#include "capture/import/intel_gpu_top.hpp"
#include "sampler/base/text.hpp"

namespace ringside::tools {
namespace {

using Lines = std::vector<ScreenLine>;
using namespace metrics;

int length_of(std::string_view words) {
  return static_cast<int>(
      std::count_if(words.begin(), words.end(), [](char byte) { return (byte & 0xc0) != 0x80; }));
}

int length_of(const ScreenLine& line) {
  int length = 0;
  for (const Span& span : line) length += length_of(span.text);
  return length;
}

void add_heading(Lines& lines, const std::string& words, int width) {
  lines.push_back({{text("{:<{}}", words, width), Ink::heading}});
}

// `width` cells, of which the last may hold `label`.
void add_bar(ScreenLine& line, double percent, int width, std::string_view label, bool unicode) {
  static constexpr std::array<const char*, 8> eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const int cells = std::max(width - length_of(label), 0);
  const auto filled = static_cast<int>(std::lround(std::clamp(percent, 0.0, 100.0) / 100 * cells * 8));
  std::string bar, rest;
  for (int cell = 0; cell < cells; ++cell) {
    const int part = std::clamp(filled - 8 * cell, 0, 8);
    if (part == 8 || (part > 0 && !unicode)) {
      bar += unicode ? "█" : "#";
    } else if (part > 0) {
      bar += eighths[part];
    } else {
      rest += unicode ? "·" : ".";
    }
  }
  line.insert(line.end(), {{bar, Ink::bar}, {rest, Ink::faint}, {std::string(label)}});
}

// A reading that is shown beside another, or in a table of its own.
bool is_shown_elsewhere(const Series& series) {
  return series.name.starts_with("engine.") || series.is(gpu_busy) || series.is(gpu_suspended) ||
         series.is(gpu_throttled) || series.is(gpu_memory_total) || series.is(ram_total) ||
         series.is(gpu_power_limit) || series.is(gpu_energy);
}

std::string sensor_value(const GpuState& state, const Reading& reading) {
  const Series& series = *reading.series;
  const Metric* limit = series.is(gpu_memory_used) ? &gpu_memory_total
                        : series.is(ram_used)      ? &ram_total
                        : series.is(gpu_power)     ? &gpu_power_limit
                                                   : nullptr;
  const double most = limit != nullptr ? state.value(*limit, series.instance).value_or(0) : 0;
  const std::string value = with_unit(reading.value.value_or(0), series.unit);
  return most > 0 ? text("{} / {}", value, with_unit(most, series.unit)) : value;
}

// In columns of fixed width, so that a changing digit moves nothing else.
void add_sensors(Lines& lines, const GpuState& state, bool of_gpu, int width) {
  constexpr int cell_width = 39;
  const int columns = std::max(width / cell_width, 1);
  int count = 0;
  for (const Reading& reading : state.readings) {
    const Series& series = *reading.series;
    if (!reading.value || series.device.empty() == of_gpu || is_shown_elsewhere(series)) continue;
    if (count++ % columns == 0) lines.emplace_back();
    const std::string label =
        " " + (series.instance.empty() ? series.label : text("{} {}", series.label, series.instance));
    lines.back().push_back({label, Ink::faint});
    lines.back().push_back(
        {text(" {:>{}} ", sensor_value(state, reading), std::max(cell_width - 2 - length_of(label), 0))});
  }
}

void add_throttling(Lines& lines, const GpuState& state) {
  std::string limits;
  for (const Reading& reading : state.readings) {
    if (reading.series->is(gpu_throttled) && reading.value > 0) limits += " " + reading.series->instance;
  }
  if (!limits.empty()) lines.push_back({{" Throttled:" + limits, Ink::warning}});
}

Ink ink_of(const Metric& metric) {
  if (metric.name == engine_queued.name) return Ink::queued;
  if (metric.name == engine_runnable.name) return Ink::runnable;
  return metric.name == engine_running.name ? Ink::running : Ink::plain;
}

void add_engines(Lines& lines, const GpuState& state, const ScreenOptions& options) {
  constexpr int name_width = 16, number_width = 10;
  const std::vector<std::string> engines = state.engines(options.physical_engines);
  std::vector<intel_gpu_top::EngineCounter> columns;
  for (const auto& counter : std::span(intel_gpu_top::engine_counters).subspan(1)) {
    const auto has_value = [&](const std::string& engine) {
      return state.value(counter.metric, engine).has_value();
    };
    if (std::any_of(engines.begin(), engines.end(), has_value)) columns.push_back(counter);
  }
  const int bar_width =
      std::clamp(options.width - name_width - 9 - number_width * static_cast<int>(columns.size()), 0, 100);
  std::string heading = text(" {:<{}}{:>6} {:{}}", "ENGINE", name_width, "BUSY", "", bar_width);
  for (const auto& column : columns) heading += text("{:>{}}", column.key, number_width);
  std::transform(heading.begin(), heading.end(), heading.begin(),
                 [](unsigned char letter) { return std::toupper(letter); });
  add_heading(lines, heading, options.width);

  for (const std::string& engine : engines) {
    const Reading* busy = state.find(engine_busy, engine);
    const auto percent = busy != nullptr ? busy->value : std::nullopt;
    ScreenLine line{{text(" {:<{}.{}}{:>6} ", engine, name_width, name_width,
                          percent ? text("{:.1f}%", *percent) : "-")}};
    if (percent) {
      add_bar(line, *percent, bar_width, "", options.unicode);
    } else {
      line.push_back(
          {text("{:<{}.{}}", busy != nullptr ? busy->reason : "", bar_width, bar_width), Ink::faint});
    }
    for (const auto& column : columns) {
      const auto value = state.value(column.metric, engine);
      const std::string cell = !value                      ? "-"
                               : column.metric.unit == "%" ? text("{:.0f}%", *value)
                                                           : text("{:.2f}", *value);
      line.push_back({text("{:>{}}", cell, number_width), ink_of(column.metric)});
    }
    lines.push_back(std::move(line));
  }
  if (engines.empty()) {
    const Reading* busy = state.find(gpu_busy);
    lines.push_back({{text(" Unknown: {}. See `ringside doctor`.",
                           busy != nullptr ? busy->reason : "no source reports the load"),
                      Ink::faint}});
  }
}

// The regions in which any client holds something.
std::vector<std::string> regions_of(const std::vector<Client>& clients) {
  std::vector<std::string> regions;
  for (const Client& client : clients) {
    for (const Client::Memory& memory : client.memory) {
      const bool is_new = std::find(regions.begin(), regions.end(), memory.region) == regions.end();
      if (is_new && memory.resident.value_or(memory.total.value_or(0)) > 0) regions.push_back(memory.region);
    }
  }
  std::sort(regions.begin(), regions.end());
  return regions;
}

std::string memory_cell(Client client, const std::string& region) {
  if (!region.empty())
    std::erase_if(client.memory, [&](const Client::Memory& memory) { return memory.region != region; });
  const auto bytes = memory_in_use(client);
  return bytes ? with_unit(static_cast<double>(*bytes), "B") : "-";
}

void add_clients(Lines& lines, const GpuState& state, const ScreenOptions& options) {
  constexpr int id_width = 8, memory_width = 10, name_width = 16, narrowest_bar = 6;
  const ClientView& view = options.clients;
  const ClientTable table = make_client_table(state.clients, view);
  const std::vector<std::string> regions =
      options.memory_regions ? regions_of(table.rows) : std::vector<std::string>{""};
  const int room = options.width - id_width * (view.by_process ? 1 : 2) - name_width - 1 -
                   memory_width * static_cast<int>(regions.size());
  const int bar_width =
      std::clamp(room / std::max(static_cast<int>(table.engines.size()), 1) - 1, narrowest_bar, 30);

  std::string heading = text("{:>{}}{} {:<{}}", "PID", id_width,
                             view.by_process ? "" : text("{:>{}}", "CLIENT", id_width), "NAME", name_width);
  for (const std::string& region : regions)
    heading += text("{:>{}.{}}", region.empty() ? "MEMORY" : region, memory_width, memory_width - 1);
  for (const std::string& engine : table.engines) {
    // The ends of "video-enhance" and "video-encode" tell them apart.
    const bool abridge = length_of(engine) > bar_width && engine.starts_with("video-");
    heading += text(" {:<{}.{}}", abridge ? engine.substr(6) : engine, bar_width, bar_width);
  }
  add_heading(lines, heading, options.width);

  for (const Client& client : table.rows) {
    ScreenLine line{
        {text("{:>{}}{} ", client.pid, id_width, view.by_process ? "" : text("{:>{}}", client.id, id_width))},
        {text("{:<{}.{}}", client.name, name_width, name_width), Ink::strong}};
    for (const std::string& region : regions)
      line.push_back({text("{:>{}}", memory_cell(client, region), memory_width)});
    for (const std::string& name : table.engines) {
      const Client::Engine* engine = find_engine(client, name);
      line.push_back({" "});
      if (engine != nullptr ? !engine->busy_percent : client.engines.empty()) {
        line.push_back({text("{:<{}}", "-", bar_width), Ink::faint});
        continue;
      }
      // A driver may leave out an engine that a client has never used.
      const double percent = engine != nullptr ? engine->busy_percent.value_or(0) : 0;
      add_bar(line, percent, bar_width, view.numbers_on_bars ? text("{:>4.0f}%", percent) : "",
              options.unicode);
    }
    lines.push_back(std::move(line));
  }
  if (table.rows.empty()) {
    lines.push_back({{!state.has_clients ? " This driver does not list its clients."
                      : view.hide_idle   ? " No client is busy."
                                         : " No client that this user may see.",
                      Ink::faint}});
  }
}

void add_help(Lines& lines) {
  static constexpr std::array<std::pair<const char*, const char*>, 9> keys{{
      {"q", "quit"},
      {"h", "show or hide this help"},
      {"1", "engine classes or physical engines"},
      {"n", "numbers on the clients' bars"},
      {"s", "sort by runtime, total runtime, PID or client id"},
      {"i", "show or hide idle clients"},
      {"H", "one row for each process or for each client"},
      {"m", "memory in all or by region"},
      {"g", "the next GPU"},
  }};
  for (const auto& [key, meaning] : keys) lines.push_back({{text("  {}  ", key), Ink::strong}, {meaning}});
}

void add_title(Lines& lines, const GpuState& state, const ScreenOptions& options) {
  ScreenLine title{{" " + state.gpu.name, Ink::strong},
                   {text("  {}  {}", state.gpu.driver, state.gpu.id), Ink::faint}};
  const std::string hints =
      text("by {}  {}h: help ", name_of(options.clients.order), options.gpu_count > 1 ? "g: next GPU  " : "");
  const int room = options.width - length_of(title);
  if (room > length_of(hints)) title.push_back({text("{:>{}}", hints, room), Ink::faint});
  lines.push_back(std::move(title));
}

}  // namespace

std::vector<ScreenLine> lay_out(const GpuState& state, const ScreenOptions& options) {
  Lines lines;
  add_title(lines, state, options);
  if (options.help) {
    add_help(lines);
    return lines;
  }
  const Reading* suspended = state.find(gpu_suspended);
  if (suspended != nullptr && suspended->value != 0) {
    lines.push_back({{suspended->value ? " The GPU is suspended, and is left asleep." : " The GPU has gone.",
                      Ink::warning}});
    return lines;
  }
  add_sensors(lines, state, true, options.width);
  add_sensors(lines, state, false, options.width);
  add_throttling(lines, state);
  if (state.has_clients && state.clients.scope == Scope::game) {
    lines.push_back({{" Only the processes of this container can be seen.", Ink::warning}});
  }
  lines.emplace_back();
  add_engines(lines, state, options);
  lines.emplace_back();
  add_clients(lines, state, options);
  return lines;
}

}  // namespace ringside::tools
