#include "capture/compare/charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr double chart_width = 560, left_edge = 52, right_edge = 536, axis_height = 24;

std::string_view colour_of(std::size_t run) {
  constexpr std::array colours{"var(--frame)",   "var(--running)", "var(--runnable)",
                               "var(--display)", "var(--queued)",  "var(--cpu)"};
  return colours[run % colours.size()];
}

// The smallest of 1, 2 and 5 times a power of ten that is at least `size`.
double round_step(double size) {
  const double power = std::pow(10, std::floor(std::log10(size)));
  for (const double factor : {1, 2, 5})
    if (factor * power >= size) return factor * power;
  return 10 * power;
}

std::string line(double x1, double y1, double x2, double y2, std::string_view colour = "var(--rule)",
                 int width = 1) {
  return text("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" stroke=\"{}\" stroke-width=\"{}\"/>", x1, y1, x2, y2,
              colour, width);
}

std::string label(double x, double y, std::string_view words, std::string_view anchor = "middle") {
  return text("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>", x, y + 4, anchor, words);
}

std::string section(std::string_view title, std::string_view keys, double height, std::string_view drawing) {
  return text(
      "<section class=\"plot\"><h2>{0}</h2>{1}<svg viewBox=\"0 0 {2} {3}\" width=\"100%\" role=\"img\" "
      "aria-label=\"{0}\" fill=\"var(--faint)\" font-size=\"12\">{4}</svg></section>\n",
      title, keys, chart_width, height + axis_height, drawing);
}

}  // namespace

std::string run_label(std::size_t index) {
  return index < 26 ? std::string(1, static_cast<char>('A' + index)) : std::to_string(index + 1);
}

std::string change_chart(std::span<const ChartedRun> runs) {
  constexpr double row_height = 30;
  const auto interval_of = [](const ChartedRun& run) {
    const double ratio = run.change ? run.change->ratio : 1;
    return run.change && run.change->interval ? *run.change->interval : Interval{ratio, ratio};
  };
  Interval range{0.99, 1.01};
  for (const ChartedRun& run : runs)
    range = {std::min(range.low, interval_of(run).low), std::max(range.high, interval_of(run).high)};
  const double step = round_step((range.high - range.low) / 6);
  const auto first = static_cast<int>(std::floor((range.low - 1) / step)),
             last = static_cast<int>(std::ceil((range.high - 1) / step));
  const auto x_of = [&](double ratio) {
    return left_edge + (right_edge - left_edge) * ((ratio - 1) / step - first) / (last - first);
  };

  const double height = row_height * static_cast<double>(runs.size());
  std::string drawing;
  for (int tick = first; tick <= last; ++tick) {
    const double x = x_of(1 + tick * step);
    drawing += line(x, 0, x, height, tick == 0 ? "var(--faint)" : "var(--rule)");
    drawing +=
        label(x, height + axis_height / 2, tick == 0 ? "same as A" : text("{:+g}%", 100 * tick * step));
  }
  for (std::size_t index = 1; index < runs.size(); ++index) {
    const double y = row_height * static_cast<double>(index);
    const Interval interval = interval_of(runs[index]);
    drawing += label(left_edge - 16, y, run_label(index), "end");
    drawing += line(x_of(interval.low), y, x_of(interval.high), y, colour_of(index), 3);
    drawing += text("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"5\" fill=\"{}\"/>",
                    x_of(runs[index].change->ratio), y, colour_of(index));
  }
  return section("Change and its 95% interval", "", height, drawing);
}

// The axis gives each further nine the same room, since the slowest frames are the ones that are felt.
std::string percentile_chart(std::span<const ChartedRun> runs) {
  constexpr double top = 12, height = 300;
  constexpr int nines = 3, points_per_nine = 40;
  std::vector<std::vector<double>> curves;
  double highest = 0.001;
  for (const ChartedRun& run : runs) {
    const auto count = static_cast<double>(run.frame_times->size());
    std::vector<std::size_t> ranks;
    for (int point = 0; point <= nines * points_per_nine; ++point) {
      const double share = 1 - std::pow(10, -static_cast<double>(point) / points_per_nine);
      ranks.push_back(static_cast<std::size_t>(std::max(1.0, std::ceil(share * count - 1e-6))) - 1);
    }
    std::vector<double>& curve = curves.emplace_back();
    for (const Nanos time : times_at_ranks(*run.frame_times, ranks)) curve.push_back(to_milliseconds(time));
    highest = std::max(highest, curve.back());
  }

  const double step = round_step(highest / 6);
  const auto steps = static_cast<int>(std::ceil(highest / step));
  const auto x_of = [](double nine) { return left_edge + (right_edge - left_edge) * nine / nines; };
  const auto y_of = [&](double ms) { return height - (height - top) * ms / (steps * step); };
  std::string drawing, keys;
  for (int tick = 0; tick <= steps; ++tick) {
    drawing += line(left_edge, y_of(tick * step), right_edge, y_of(tick * step));
    drawing += label(left_edge - 6, y_of(tick * step), text("{:g} ms", tick * step), "end");
  }
  for (const double percentile : {0.0, 50.0, 90.0, 99.0, 99.9}) {
    const double x = x_of(-std::log10(1 - percentile / 100));
    drawing += line(x, top, x, height) + label(x, height + axis_height / 2, text("{:g}%", percentile));
  }
  for (std::size_t index = 0; index < curves.size(); ++index) {
    keys += text("<span class=\"key\"><i style=\"background:{}\"></i>{}</span>", colour_of(index),
                 run_label(index));
    drawing += text("<polyline fill=\"none\" stroke-width=\"2\" stroke=\"{}\" points=\"", colour_of(index));
    for (std::size_t point = 0; point < curves[index].size(); ++point)
      drawing += text("{:.1f},{:.1f} ", x_of(static_cast<double>(point) / points_per_nine),
                      y_of(curves[index][point]));
    drawing += "\"/>";
  }
  return section("Frame time by percentile", keys, height, drawing);
}

}  // namespace ringside
