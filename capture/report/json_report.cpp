#include <set>

#include "capture/fields.hpp"
#include "capture/json_writer.hpp"
#include "capture/report/report.hpp"
#include "sampler/common_metrics.hpp"

namespace ringside {
namespace {

std::optional<double> milliseconds(Nanos time) {
  return known(time) ? std::optional(to_milliseconds(time)) : std::nullopt;
}

std::optional<double> seconds_into(const Summary& summary, Nanos time) {
  return known(summary.begin) ? std::optional(to_seconds(time - summary.begin)) : std::nullopt;
}

void add_statistics(JsonWriter& json, const Statistics& values) {
  json.member("count", values.count()).member("min", values.min()).member("mean", values.mean());
  json.member("max", values.max()).member("deviation", values.deviation());
}

void add_statistics(JsonWriter& json, std::string_view name, const Statistics& values) {
  add_statistics(json.key(name).begin_object(), values);
  json.end_object();
}

void add_file(JsonWriter& json, const FileInfo& file) {
  json.member("format", file.format).key("recorded").value_or_null(file.recorded);
  json.key("game").value_or_null(file.subject.game).key("engine").value_or_null(file.subject.engine);
  json.key("device").value_or_null(file.subject.gpu_name).key("driver").value_or_null(file.subject.driver);
  json.member("cut_off", file.cut_off).key("notes").begin_array();
  for (const std::string& note : file.notes) json.value(note);
  json.end_array();
}

void add_frames(JsonWriter& json, const Summary& summary) {
  const FrameStatistics& frames = summary.frames;
  json.member("frames", frames.count).member("duration_s", summary.duration_seconds());
  json.key("fps").begin_object().member("mean", frames.mean_fps);
  json.member("low_1_percent", frames.low_1_fps).member("low_0_1_percent", frames.low_01_fps);
  json.member("low_definition", low_definition).end_object();
  json.key("frame_time_ms").begin_object().member("mean", frames.mean).member("deviation", frames.deviation);
  json.member("min", frames.min)
      .member("p50", frames.p50)
      .member("p90", frames.p90)
      .member("p95", frames.p95);
  json.member("p99", frames.p99).member("p99_9", frames.p999).member("max", frames.max).end_object();
  add_statistics(json, "gpu_busy_ms", summary.gpu_busy);
  add_statistics(json, "in_acquire_ms", summary.in_acquire);
  add_statistics(json, "in_present_ms", summary.in_present);
}

void add_queues(JsonWriter& json, const Summary& summary) {
  json.key("queues").begin_array();
  for (const QueueLoad& load : summary.queues) {
    json.begin_object().member("name", load.queue.name).member("busy_percent", load.busy_percent);
    json.member("queued", load.queued).member("runnable", load.runnable).member("running", load.running);
    json.member("coverage", load.coverage).key("no_busy_reason").value_or_null(load.queue.no_busy_reason);
    json.key("no_depths_reason").value_or_null(load.queue.no_depths_reason).end_object();
  }
  json.end_array();
}

void add_diagnosis(JsonWriter& json, const Summary& summary) {
  const Verdict& verdict = summary.verdict;
  json.member("bound_by", name_of(verdict.bound_by)).key("time_bound_by_s").begin_object();
  for (std::size_t cause = 0; cause < summary.time_under.size(); ++cause) {
    json.key(cause_names[cause]);
    summary.frames.count > 0 ? json.value(to_seconds(summary.time_under[cause])) : json.null();
  }
  json.end_object().key("mean_frame_ms").begin_object().member("cpu_work", milliseconds(verdict.cpu_work));
  json.member("gpu_wait", milliseconds(verdict.gpu_wait))
      .member("display_wait", milliseconds(verdict.display_wait));
  json.member("blocked", milliseconds(verdict.blocked)).end_object();
  json.member("submit_to_finish_ms", milliseconds(verdict.submit_to_finish)).key("hitches").begin_array();
  for (const Hitch& hitch : summary.hitches) {
    json.begin_object().member("time_s", seconds_into(summary, hitch.begin));
    json.member("frame_time_ms", to_milliseconds(hitch.duration)).member("cause", name_of(hitch.cause));
    json.member("frame", hitch.frame).key("evidence").value_or_null(hitch.evidence).end_object();
  }
  json.end_array();
}

void add_series(JsonWriter& json, const Summary& summary, std::string_view name, SeriesGroup group) {
  json.key(name).begin_array();
  for (const SeriesSummary& entry : summary.series) {
    const Series& series = *entry.series;
    if (group_of(series) != group) continue;
    json.begin_object().member("metric", series.name).key("instance").value_or_null(series.instance);
    json.member("label", series.label).key("unit").value_or_null(series.unit);
    json.member("scope", format::names_of(series.scope).at(static_cast<std::size_t>(series.scope)));
    json.key("source").value_or_null(series.source).key("device").value_or_null(series.device);
    add_statistics(json, entry.values);
    json.key("reason").value_or_null(entry.reason).end_object();
  }
  json.end_array();
}

// The first metric set, if a recording has several.
void add_oa(JsonWriter& json, const Summary& summary) {
  const Series* first = nullptr;
  std::set<std::string_view> names;
  json.key("oa");
  for (const SeriesSummary& entry : summary.series) {
    const Series& series = *entry.series;
    if (group_of(series) != SeriesGroup::oa) continue;
    if (first == nullptr) {
      first = &series;
      json.begin_object().key("set").value_or_null(series.instance).key("metrics").begin_object();
    }
    if (series.is(metrics::oa_counters)) continue;
    if (series.instance != first->instance || !names.insert(series.name).second) continue;
    json.member(series.name.substr(metrics::oa_prefix.size()), entry.values.mean());
  }
  first == nullptr ? json.null() : json.end_object().end_object();
}

}  // namespace

std::string json_report(const Summary& summary) {
  JsonWriter json;
  add_frames(json.begin_object(), summary);
  add_queues(json, summary);
  add_diagnosis(json, summary);
  add_series(json, summary, "engines", SeriesGroup::engine);
  add_series(json, summary, "sensors", SeriesGroup::sensor);
  add_oa(json, summary);
  add_series(json, summary, "oa_ranges", SeriesGroup::oa_range);
  json.key("energy").begin_object().member("total_j", summary.energy_joules);
  json.member("per_frame_j", summary.joules_per_frame()).key("source");
  json.value_or_null(!summary.energy_joules      ? ""
                     : summary.energy_is_counted ? "counter"
                                                 : "power")
      .end_object();
  json.key("marks").begin_array();
  for (const Mark& mark : summary.marks) {
    json.begin_object()
        .member("time_s", seconds_into(summary, mark.time))
        .member("name", mark.name)
        .end_object();
  }
  json.end_array().key("dropped");
  summary.file.is_native || summary.dropped > 0 ? json.value(summary.dropped) : json.null();
  json.key("own_cost").begin_object();
  add_statistics(json, "cpu_ms", summary.own_cpu);
  add_statistics(json, "gpu_ms", summary.hud_gpu);
  add_file(json.end_object(), summary.file);
  json.end_object().end_line();
  return std::move(json.out);
}

}  // namespace ringside
