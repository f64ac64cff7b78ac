#include "capture/compare/comparison.hpp"

#include <algorithm>
#include <stdexcept>

#include "capture/compare/charts.hpp"
#include "capture/json_writer.hpp"
#include "capture/report/report.hpp"
#include "capture/report/sections.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

using Run = Comparison::Run;
constexpr Table::Align left = Table::Align::left;

double percent(double ratio) { return 100 * (ratio - 1); }

std::string_view outcome_of(const Change& change) {
  if (!change.interval) return "too few frames";
  return change.is_gain() ? "faster" : change.is_loss() ? "slower" : "within noise";
}

Table runs_table(const Comparison& comparison) {
  Table table{.title = "Runs", .columns = {{"", left}, {"", left}, {"", left}}};
  for (std::size_t index = 0; index < comparison.runs.size(); ++index) {
    const Run& run = comparison.runs[index];
    const std::string byline = report::byline(run.summary);
    table.rows.push_back(
        {run_label(index), run.path, report::title(run.summary) + (byline.empty() ? "" : " · " + byline)});
    for (const std::string& warning : report::warnings(run.summary))
      table.footnotes.push_back(text("{}: {}", run_label(index), warning));
  }
  return table;
}

Table change_table(const Comparison& comparison) {
  Table table{
      .title = "Mean frame rate against A",
      .columns = {{"", left}, {"fps"}, {"change"}, {"95% interval"}, {"", left}},
      .footnotes = {
          "The interval covers the noise within these runs, not what differs from launch to launch."}};
  for (std::size_t index = 0; index < comparison.runs.size(); ++index) {
    const Run& run = comparison.runs[index];
    auto& row =
        table.rows.emplace_back(std::vector{run_label(index), figure(run.summary.frames.mean_fps, 1)});
    if (!run.change) continue;
    const std::optional<Interval>& interval = run.change->interval;
    row.push_back(text("{:+.1f}%", percent(run.change->ratio)));
    row.push_back(interval ? text("{:+.1f}% to {:+.1f}%", percent(interval->low), percent(interval->high))
                           : "unknown");
    row.emplace_back(outcome_of(*run.change));
    if (run.fails)
      row.back() += text("; FAILS, under {}% of A", *comparison.least_percent);
    else if (comparison.least_percent && 100 * run.change->ratio < *comparison.least_percent)
      row.back() += text("; under {}% of A, but not clearly: record longer runs", *comparison.least_percent);
  }
  return table;
}

// Those of every run, in order of appearance, as far as a table can show them.
std::vector<std::string> queue_names(const Comparison& comparison, Table& table) {
  constexpr std::size_t most_queues = 100;
  std::vector<std::string> names;
  for (const Run& run : comparison.runs) {
    for (const QueueLoad& load : run.summary.queues) {
      if (std::find(names.begin(), names.end(), load.queue.name) != names.end()) continue;
      if (names.size() == most_queues) {
        table.footnotes.push_back(text("These are the first {} queues; --json lists all.", most_queues));
        return names;
      }
      names.push_back(load.queue.name);
    }
  }
  return names;
}

std::optional<double> queue_figure(const Summary& summary, const std::string& name,
                                   std::optional<double> QueueLoad::*field) {
  for (const QueueLoad& load : summary.queues)
    if (load.queue.name == name) return load.*field;
  return std::nullopt;
}

class SideBySide {
 public:
  explicit SideBySide(const Comparison& comparison) : runs_(comparison.runs) {
    table.columns.push_back({"", left});
    for (std::size_t index = 0; index < runs_.size(); ++index) table.columns.push_back({run_label(index)});
  }

  template <typename Cell>
  void words(const std::string& label, Cell cell) {
    auto& row = table.rows.emplace_back(1, label);
    for (const Run& run : runs_) row.emplace_back(cell(run.summary));
  }

  // Left out if no run has the figure.
  template <typename Value>
  void figures(const std::string& label, int decimals, Value value) {
    if (std::any_of(runs_.begin(), runs_.end(),
                    [&](const Run& run) { return value(run.summary).has_value(); }))
      words(label, [&](const Summary& summary) { return figure(value(summary), decimals); });
  }

  void frame_figures(const std::string& label, int decimals, std::optional<double> FrameStatistics::*field) {
    figures(label, decimals, [field](const Summary& summary) { return summary.frames.*field; });
  }

  Table table{.title = "Side by side", .footnotes = {text("Lows are {}.", low_definition)}};

 private:
  const std::vector<Run>& runs_;
};

Table side_by_side_table(const Comparison& comparison) {
  SideBySide rows(comparison);
  rows.words("Frames", [](const Summary& summary) { return text("{}", summary.frames.count); });
  rows.frame_figures("Mean, fps", 1, &FrameStatistics::mean_fps);
  rows.frame_figures("1% low, fps", 1, &FrameStatistics::low_1_fps);
  rows.frame_figures("0.1% low, fps", 1, &FrameStatistics::low_01_fps);
  rows.frame_figures("Median frame, ms", 2, &FrameStatistics::p50);
  rows.frame_figures("99th percentile, ms", 2, &FrameStatistics::p99);
  rows.frame_figures("Worst frame, ms", 2, &FrameStatistics::max);
  rows.figures("GPU time per frame, ms", 2, [](const Summary& summary) { return summary.gpu_busy.mean(); });
  rows.figures("Submit to GPU finish, ms", 2, [](const Summary& summary) {
    const Nanos time = summary.verdict.submit_to_finish;
    return known(time) ? std::optional(to_milliseconds(time)) : std::nullopt;
  });
  rows.figures("Energy per frame, J", 3, [](const Summary& summary) { return summary.joules_per_frame(); });
  rows.words("Bound by",
             [](const Summary& summary) { return report::verdict_words(summary.verdict.bound_by); });
  rows.words("Hitches", [](const Summary& summary) { return text("{}", summary.hitches.size()); });

  const std::pair<std::string_view, std::optional<double> QueueLoad::*> states[] = {
      {"busy, %", &QueueLoad::busy_percent},
      {"queued", &QueueLoad::queued},
      {"runnable", &QueueLoad::runnable}};
  for (const std::string& queue : queue_names(comparison, rows.table))
    for (const auto& state : states)
      rows.figures(text("{} {}", queue, state.first), state.second == &QueueLoad::busy_percent ? 1 : 2,
                   [&](const Summary& summary) { return queue_figure(summary, queue, state.second); });
  return std::move(rows.table);
}

}  // namespace

void Comparison::add(std::string path, Summary summary) {
  if (!summary.frames.mean_fps)
    throw std::runtime_error(
        text("{} has no frames to compare. `ringside report` shows what it has.", printable(path)));
  Run run{std::move(path), std::move(summary)};
  if (!runs.empty()) {
    run.change = change_in_frame_rate(runs.front().summary.frame_times, run.summary.frame_times);
    run.fails = least_percent && run.change->falls_below(*least_percent / 100);
  }
  runs.push_back(std::move(run));
}

bool Comparison::fails() const {
  return std::any_of(runs.begin(), runs.end(), [](const Run& run) { return run.fails; });
}

std::string text_comparison(const Comparison& comparison) {
  return text("{}\n{}\n{}", to_text(runs_table(comparison)), to_text(side_by_side_table(comparison)),
              to_text(change_table(comparison)));
}

std::string json_comparison(const Comparison& comparison) {
  JsonWriter json;
  json.begin_object()
      .member("fail_below_percent", comparison.least_percent)
      .member("failed", comparison.fails());
  json.key("runs").begin_array();
  for (const Run& run : comparison.runs) {
    json.begin_object().member("file", run.path).member("failed", run.fails).key("fps_change");
    if (run.change) {
      json.begin_object().member("percent", percent(run.change->ratio)).key("interval_95");
      if (const auto& interval = run.change->interval)
        json.begin_array().value(percent(interval->low)).value(percent(interval->high)).end_array();
      else
        json.null();
      json.member("outcome", outcome_of(*run.change)).end_object();
    } else {
      json.null();
    }
    json.key("report").literal(trim(json_report(run.summary))).end_object();
  }
  json.end_array().end_object().end_line();
  return std::move(json.out);
}

std::string html_comparison(const Comparison& comparison) {
  std::vector<ChartedRun> runs;
  for (const Run& run : comparison.runs) runs.push_back({&run.summary.frame_times, run.change});
  const std::string title = report::title(comparison.runs.front().summary);
  return html_page(title + " – Ringside comparison",
                   text("<header><h1>{}</h1><p class=\"faint\">{} runs compared</p></header>\n{}"
                        "<div class=\"grid\">{}{}{}{}</div>\n",
                        html_escaped(title), runs.size(), to_html(runs_table(comparison)),
                        to_html(change_table(comparison)), change_chart(runs),
                        to_html(side_by_side_table(comparison)), percentile_chart(runs)));
}

}  // namespace ringside
