#include "capture/report/page_data.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <utility>

#include "capture/json_writer.hpp"
#include "capture/report/sections.hpp"
#include "sampler/base/text.hpp"

namespace ringside::report {
namespace {

// For all curves but those of frames. A point takes up to some 35 bytes.
constexpr std::size_t shared_points = 80'000;
constexpr std::size_t most_marks = 500, histogram_bins = 100;

struct Line {
  std::string name, colour;  // a variable of the style sheet; empty for any
  const Curve* curve = nullptr;
};

struct Plot {
  std::string title, unit;
  std::vector<Line> lines;
  bool of_frames = false, is_sensor = false;
  std::string footnote;
  std::optional<double> log_from;  // the foot of a logarithmic axis

  void add(Line line) {
    if (!line.curve->points().empty()) lines.push_back(std::move(line));
  }
};

void add_queue_plots(std::vector<Plot>& all, const Summary& summary, const Plots& plots) {
  Plot busy{"Queues busy", "%"};
  for (const QueueLoad& load : summary.queues) {
    const auto found = plots.queues.find(load.queue.id);
    if (found == plots.queues.end()) continue;
    const Plots::Queue& curves = found->second;
    Plot& depths = all.emplace_back(Plot{text("Depths: {}", load.queue.name)});
    depths.add({"queued", "queued", &curves.queued});
    depths.add({"runnable", "runnable", &curves.runnable});
    depths.add({"running", "running", &curves.running});
    busy.add({load.queue.name, "", &curves.busy_percent});
  }
  all.push_back(std::move(busy));
}

// One plot for each metric and scope, so that "this game" and "whole GPU" never share one.
void add_sensor_plots(std::vector<Plot>& all, const Summary& summary, const Plots& plots) {
  std::map<std::tuple<std::string, Scope, std::string>, std::size_t> places;
  for (const Plots::Sensor& sensor : plots.sensors) {
    if (sensor.values.points().size() < 2) continue;
    const Series& series = *sensor.series;
    const auto [place, is_new] = places.try_emplace({series.name, series.scope, series.unit}, all.size());
    if (is_new) {
      const char* kind = group_of(series) == SeriesGroup::engine ? "Engines: " : "";
      all.push_back({.title = text("{}{} ({})", kind, label_of(series), scope_words(series.scope)),
                     .unit = series.unit,
                     .is_sensor = true});
    }
    const std::string name = qualifier(summary, series);
    all[place->second].add({name.empty() ? series.source : name, "", &sensor.values});
  }
}

std::vector<Plot> choose_plots(const Summary& summary, const Plots& plots) {
  std::vector<Plot> all{{.title = "Frame time", .unit = "ms", .of_frames = true}};
  all[0].add({"frame", "frame", &plots.frame_ms});
  all[0].add({"GPU busy", "gpu", &plots.gpu_ms});
  if (const std::size_t merged = plots.frame_ms.values_per_point(); merged > 1) {
    all[0].footnote = text("Each point is the slowest of {} frames.", merged);
  }
  // On a linear axis one long hitch would press all ordinary frames flat.
  if (const double usual = summary.frames.p50.value_or(0); usual > 0 && summary.frames.max > 6 * usual) {
    all[0].log_from = std::clamp(summary.gpu_busy.min().value_or(usual), usual / 64, usual / 4);
  }
  add_queue_plots(all, summary, plots);
  add_sensor_plots(all, summary, plots);
  std::erase_if(all, [](const Plot& plot) { return plot.lines.empty(); });
  return all;
}

double largest_value(const Plot& plot) {
  double largest = 0;
  for (const Line& line : plot.lines) {
    for (const Curve::Point& point : line.curve->points()) largest = std::max(largest, point.high);
  }
  return largest;
}

void add_line(JsonWriter& json, const Summary& summary, const Line& line, std::size_t most_points,
              double divisor) {
  Curve curve = *line.curve;
  curve.thin_to(most_points);
  json.begin_object().member("name", line.name).key("colour").value_or_null(line.colour);
  json.key("steps").begin_array();  // microseconds from the previous point
  Nanos previous = 0;
  for (const Curve::Point& point : curve.points()) {
    const Nanos time = (point.time - summary.begin) / microsecond;
    json.value(time - std::exchange(previous, time));
  }
  json.end_array();
  const auto add_values = [&](std::string_view name, auto pick) {
    json.key(name).begin_array();
    for (const Curve::Point& point : curve.points()) {
      const double value = std::invoke(pick, point) / divisor;
      std::isfinite(value) ? json.literal(text("{:.4g}", value)) : json.null();
    }
    json.end_array();
  };
  add_values("mean", &Curve::Point::mean);
  if (curve.values_per_point() > 1) {
    add_values("low", &Curve::Point::low);
    add_values("high", &Curve::Point::high);
  }
  json.end_object();
}

void add_plots(JsonWriter& json, const Summary& summary, const Plots& plots) {
  const std::vector<Plot> all = choose_plots(summary, plots);
  std::size_t lines = 0;
  for (const Plot& plot : all) lines += plot.lines.size();
  json.key("plots").begin_array();
  for (const Plot& plot : all) {
    const Scale scale = scale_of(plot.unit, largest_value(plot));
    json.begin_object()
        .member("title", plot.title)
        .member("unit", scale.unit)
        .member("footnote", plot.footnote);
    json.member("log_from", plot.log_from);
    json.member("of_frames", plot.of_frames).member("is_sensor", plot.is_sensor).key("lines").begin_array();
    const std::size_t most_points = plot.of_frames ? Plots::most_frame_points : shared_points / lines;
    for (const Line& line : plot.lines) add_line(json, summary, line, most_points, scale.divisor);
    json.end_array().end_object();
  }
  json.end_array();
}

// Its bins grow by a constant factor, so that a long hitch does not squeeze all other frames into one.
void add_histogram(JsonWriter& json, const Summary& summary) {
  constexpr double slack = 1.05, shortest_ms = 0.001;
  const double from = std::max(summary.frames.min.value_or(0), shortest_ms) / slack;
  const double to = std::max(summary.frames.max.value_or(0), shortest_ms) * slack;
  const double bins_per_log = histogram_bins / std::log(to / from);
  std::vector<std::uint64_t> counts(histogram_bins);
  for (const Nanos time : summary.frame_times) {
    ++counts[static_cast<std::size_t>(std::log(std::max(to_milliseconds(time), shortest_ms) / from) *
                                      bins_per_log)];
  }
  json.key("histogram").begin_object().member("from", from).member("to", to).key("counts").begin_array();
  for (const std::uint64_t count : counts) json.value(count);
  json.end_array().end_object();
}

}  // namespace

std::string page_data(const Summary& summary, const Plots& plots) {
  JsonWriter json;
  json.begin_object().member("duration", summary.duration_seconds().value_or(0));
  add_plots(json, summary, plots);
  if (const auto& points = plots.frame_ms.points(); !points.empty()) {
    const auto worst = std::max_element(points.begin(), points.end(), [](const auto& one, const auto& other) {
      return one.high < other.high;
    });
    json.key("worst")
        .begin_object()
        .member("time", seconds_into(summary, worst->time))
        .member("ms", worst->high)
        .end_object();
    add_histogram(json, summary);
  }
  json.key("hitches").begin_array();
  for (const Hitch& hitch : worst_hitches(summary, most_hitches_on_page)) {
    json.begin_object()
        .member("time", seconds_into(summary, hitch.begin))
        .member("ms", to_milliseconds(hitch.duration))
        .end_object();
  }
  json.end_array().key("marks").begin_array();
  for (const Mark& mark : std::span(summary.marks).first(std::min(most_marks, summary.marks.size()))) {
    json.begin_object()
        .member("time", seconds_into(summary, mark.time))
        .member("name", mark.name)
        .end_object();
  }
  json.end_array().end_object();
  return std::move(json.out);
}

}  // namespace ringside::report
