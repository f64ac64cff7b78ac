#include "capture/report/sections.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "sampler/base/text.hpp"

namespace ringside::report {
namespace {

constexpr Table::Align left = Table::Align::left;
constexpr std::size_t most_rows = 1000;

std::string joined(std::initializer_list<std::string_view> parts, std::string_view separator) {
  std::string out;
  for (const std::string_view part : parts) {
    if (!part.empty()) out += text("{}{}", out.empty() ? "" : separator, part);
  }
  return out;
}

std::string milliseconds(Nanos time) {
  return figure(known(time) ? std::optional(to_milliseconds(time)) : std::nullopt, 2, "ms");
}

std::optional<double> times(std::optional<double> value, double factor) {
  return value ? std::optional(*value * factor) : std::nullopt;
}

// As on the page's time axis: "7.25 s", or "1:07.25" in a run of a minute or more.
std::string moment(const Summary& summary, Nanos time) {
  const double seconds = seconds_into(summary, time);
  if (seconds < 0 || summary.duration_seconds() < 60.0) return figure(seconds, 2, "s");
  const auto hundredths = std::llround(seconds * 100);
  return text("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100);
}

void cut_short(Table& table, std::size_t entries) {
  if (entries <= most_rows) return;
  table.footnotes.push_back(text("{} more are in the --json report.", entries - most_rows));
  table.rows.resize(most_rows);
}

std::vector<std::string> series_row(const Summary& summary, const SeriesSummary& entry) {
  const Series& series = *entry.series;
  const Statistics& values = entry.values;
  const double largest = std::max(std::abs(values.min().value_or(0)), std::abs(values.max().value_or(0)));
  const Scale scale = scale_of(series.unit, largest);
  const auto shown = [&](std::optional<double> value) {
    const double size = largest / scale.divisor;
    return figure(times(value, 1 / scale.divisor), size >= 1000 ? 0 : size >= 10 ? 1 : 2);
  };

  std::vector<std::string> row{joined({label_of(series), qualifier(summary, series)}, ": "),
                               std::string(scope_words(series.scope)), shown(values.mean())};
  if (values.count() > 0)
    row.insert(row.end(), {shown(values.min()), shown(values.max()), shown(values.deviation()), scale.unit});
  row.resize(7);
  row.push_back(series.source);
  return row;
}

}  // namespace

std::string title(const Summary& summary) {
  return summary.file.subject.game.empty() ? summary.file.format : summary.file.subject.game;
}

std::string byline(const Summary& summary) {
  const Subject& subject = summary.file.subject;
  const std::string length = summary.duration_seconds() ? figure(summary.duration_seconds(), 1, "s") : "";
  return joined({subject.gpu_name, subject.driver, subject.engine, summary.file.recorded, length}, " · ");
}

std::vector<std::string> warnings(const Summary& summary) {
  std::vector<std::string> found;
  if (summary.file.cut_off)
    found.emplace_back("The file is cut off, or still being written. It was read up to the cut.");
  found.insert(found.end(), summary.file.notes.begin(), summary.file.notes.end());
  if (summary.dropped > 0)
    found.push_back(
        text("{} events were dropped while recording, so the figures miss them.", summary.dropped));
  if (!known(summary.begin)) found.emplace_back("The file holds no frames and no readings.");
  return found;
}

std::string_view verdict_words(Cause bound_by) {
  return bound_by == Cause::gpu ? "GPU" : bound_by == Cause::cpu ? "CPU" : name_of(bound_by);
}

std::vector<Hitch> worst_hitches(const Summary& summary, std::size_t most) {
  std::vector<Hitch> worst(std::min(most, summary.hitches.size()));
  std::partial_sort_copy(summary.hitches.begin(), summary.hitches.end(), worst.begin(), worst.end(),
                         [](const Hitch& one, const Hitch& other) { return one.duration > other.duration; });
  std::sort(worst.begin(), worst.end(),
            [](const Hitch& one, const Hitch& other) { return one.begin < other.begin; });
  return worst;
}

double seconds_into(const Summary& summary, Nanos time) {
  return known(summary.begin) ? to_seconds(time - summary.begin) : 0;
}

Scale scale_of(std::string_view unit, double largest) {
  constexpr double mebibyte = 1 << 20, gibibyte = 1 << 30;
  if ((unit != "B" && unit != "B/s") || largest < mebibyte) return {std::string(unit)};
  return largest < gibibyte ? Scale{text("Mi{}", unit), mebibyte} : Scale{text("Gi{}", unit), gibibyte};
}

std::string_view label_of(const Series& series) { return series.label.empty() ? series.name : series.label; }

std::string_view scope_words(Scope scope) {
  return scope == Scope::game ? "this game" : scope == Scope::gpu ? "whole GPU" : "system";
}

std::string qualifier(const Summary& summary, const Series& series) {
  const bool ambiguous =
      std::any_of(summary.series.begin(), summary.series.end(), [&](const SeriesSummary& other) {
        return !other.series->device.empty() && other.series->device != series.device;
      });
  const bool is_set = group_of(series) == SeriesGroup::oa;
  return joined(
      {is_set ? std::string_view() : series.instance, ambiguous ? series.device : std::string_view()}, ", ");
}

Table frame_rate_table(const Summary& summary) {
  const FrameStatistics& frames = summary.frames;
  if (frames.count == 0) return {};
  return {"Frame rate",
          {{"", left}, {}},
          {{"Frames", text("{}", frames.count)},
           {"Mean", figure(frames.mean_fps, 1, "fps")},
           {"1% low", figure(frames.low_1_fps, 1, "fps")},
           {"0.1% low", figure(frames.low_01_fps, 1, "fps")}},
          {text("A low is {}.", low_definition)}};
}

Table frame_time_table(const Summary& summary) {
  const FrameStatistics& frames = summary.frames;
  if (frames.count == 0) return {};
  Table table{
      "Frame time, ms",
      {{"", left}, {"mean"}, {"deviation"}, {"min"}, {"max"}, {"p50"}, {"p90"}, {"p95"}, {"p99"}, {"p99.9"}}};
  const auto add_row = [&table](const char* name, std::initializer_list<std::optional<double>> values) {
    std::vector<std::string>& row = table.rows.emplace_back(1, name);
    for (const std::optional<double>& value : values) row.push_back(figure(value, 2));
  };
  add_row("Frame", {frames.mean, frames.deviation, frames.min, frames.max, frames.p50, frames.p90, frames.p95,
                    frames.p99, frames.p999});
  const auto add_part = [&](const char* name, const Statistics& part) {
    if (part.count() > 0) add_row(name, {part.mean(), part.deviation(), part.min(), part.max()});
  };
  add_part("GPU busy", summary.gpu_busy);
  add_part("In acquire", summary.in_acquire);
  add_part("In present", summary.in_present);
  return table;
}

Table verdict_table(const Summary& summary) {
  if (summary.frames.count == 0) return {};
  const Verdict& verdict = summary.verdict;
  Table table{text("Bound by: {}", verdict_words(verdict.bound_by)),
              {{"", left}, {"time as the limit"}, {"share"}, {"of a mean frame"}}};
  double total = 0;
  for (const Nanos time : summary.time_under) total += to_seconds(time);
  if (verdict.bound_by == Cause::unknown)
    table.footnotes.emplace_back("The file does not show where the frames' time went.");
  if (total <= to_seconds(summary.time_under[static_cast<std::size_t>(Cause::unknown)])) return table;
  const auto add_row = [&](Cause cause, std::string part) {
    const double seconds = to_seconds(summary.time_under.at(static_cast<std::size_t>(cause)));
    table.rows.push_back({std::string(verdict_words(cause)), figure(seconds, 1, "s"),
                          figure(100 * seconds / total, 0, "%"), std::move(part)});
  };
  add_row(Cause::gpu, milliseconds(verdict.gpu_wait));
  add_row(Cause::cpu, milliseconds(verdict.cpu_work));
  add_row(Cause::display, milliseconds(verdict.display_wait));
  add_row(Cause::blocked, milliseconds(verdict.blocked));
  add_row(Cause::unknown, "");
  table.footnotes.push_back(text("From submit to GPU finish: {}.", milliseconds(verdict.submit_to_finish)));
  return table;
}

Table hitch_table(const Summary& summary, std::size_t most) {
  if (summary.frames.count == 0) return {};
  Table table{text("Hitches: {}", summary.hitches.size()),
              {{"at"}, {"frame time"}, {"cause", left}, {"evidence", left}}};
  for (const Hitch& hitch : worst_hitches(summary, most)) {
    table.rows.push_back({moment(summary, hitch.begin), milliseconds(hitch.duration),
                          std::string(name_of(hitch.cause)), hitch.evidence});
  }
  if (summary.hitches.empty()) table.footnotes.emplace_back("No frame stands out from its neighbours.");
  if (summary.hitches.size() <= most) return table;
  std::map<Cause, std::size_t> counts;
  for (const Hitch& hitch : summary.hitches) ++counts[hitch.cause];
  std::string causes;
  for (const auto& [cause, count] : counts)
    causes = joined({causes, text("{} {}", count, name_of(cause))}, ", ");
  table.footnotes = {text("These are the {} longest; --json lists all: {}.", most, causes)};
  return table;
}

Table queue_table(const Summary& summary) {
  Table table{summary.frames.count > 0 ? "This game's queues" : "Queues",
              {{"", left}, {"busy"}, {"queued"}, {"runnable"}, {"running"}, {"measured"}}};
  for (const QueueLoad& load : summary.queues) {
    const QueueInfo& queue = load.queue;
    table.rows.push_back({queue.name, figure(load.busy_percent, 1, "%"), figure(load.queued, 2),
                          figure(load.runnable, 2), figure(load.running, 2),
                          figure(times(load.coverage, 100), 0, "%")});
    if (table.rows.size() > most_rows) continue;
    if (!queue.no_busy_reason.empty())
      table.footnotes.push_back(text("{}, busy: {}", queue.name, queue.no_busy_reason));
    if (!queue.no_depths_reason.empty())
      table.footnotes.push_back(text("{}, depths: {}", queue.name, queue.no_depths_reason));
  }
  cut_short(table, table.rows.size());
  return table;
}

Table series_table(const Summary& summary, SeriesGroup group) {
  Table table{
      group == SeriesGroup::engine ? "Engines" : "Sensors",
      {{"", left}, {"scope", left}, {"mean"}, {"min"}, {"max"}, {"deviation"}, {"", left}, {"source", left}}};
  std::size_t entries = 0;
  std::map<std::string_view, std::string> unknown;  // names by reason
  for (const SeriesSummary& entry : summary.series) {
    if (group_of(*entry.series) != group || ++entries > most_rows) continue;
    if (group == SeriesGroup::oa_range)
      table.title = "OA ranges, GPU-wide and to the nearest report (about 1 ms)";
    if (group == SeriesGroup::oa && table.rows.empty())
      table.title = joined({"OA metrics", entry.series->instance}, ": ");
    table.rows.push_back(series_row(summary, entry));
    if (entry.values.count() == 0 && !entry.reason.empty())
      unknown[entry.reason] = joined({unknown[entry.reason], table.rows.back().front()}, "; ");
  }
  for (const auto& [reason, names] : unknown)
    table.footnotes.push_back(text("{}: unknown ({}).", names, reason));
  cut_short(table, entries);
  return table;
}

Table mark_table(const Summary& summary) {
  Table table{"Marks", {{}, {"", left}}};
  for (const Mark& mark : summary.marks) {
    if (table.rows.size() == most_rows) break;
    table.rows.push_back({moment(summary, mark.time), mark.name});
  }
  cut_short(table, summary.marks.size());
  return table;
}

Table cost_table(const Summary& summary) {
  Table table{"Costs", {{"", left}, {}, {"", left}}};
  const bool has_frames = summary.frames.count > 0;
  if (summary.energy_joules || has_frames) {
    const char* source =
        summary.energy_is_counted ? "from the GPU's energy counter" : "from its power readings";
    table.rows.push_back({"GPU energy", figure(summary.energy_joules, 1, "J"),
                          summary.energy_joules ? source : "no readings of its power"});
  }
  if (summary.joules_per_frame())
    table.rows.push_back({"GPU energy per frame", figure(summary.joules_per_frame(), 3, "J")});
  if (!has_frames) return table;
  if (!summary.file.is_native && summary.own_cpu.count() == 0) return table;
  table.rows.push_back({"Ringside, CPU per frame", figure(times(summary.own_cpu.mean(), 1000), 1, "µs"),
                        "on the game's threads"});
  table.rows.push_back({"Ringside, GPU per frame", figure(times(summary.hud_gpu.mean(), 1000), 1, "µs"),
                        "while the HUD is shown"});
  if (summary.file.is_native) table.rows.push_back({"Events dropped", text("{}", summary.dropped)});
  return table;
}

}  // namespace ringside::report
