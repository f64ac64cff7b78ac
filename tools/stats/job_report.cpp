#include "tools/stats/job_report.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <deque>

#include "capture/read/reader.hpp"
#include "capture/report/summary.hpp"
#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"
#include "tools/monitor/monitor.hpp"

namespace ringside::tools {
namespace {

using namespace metrics;

struct Range {
  std::string_view key, label;  // the key is rdci's
  Metric metric;
  double divisor = 1;
};

constexpr std::array<Range, 8> ranges{{
    {"power_usage", "Power (W)", gpu_power},
    {"gpu_clock", "GPU clock (MHz)", gpu_clock},
    {"memory_clock", "Memory clock (MHz)", gpu_memory_clock},
    {"gpu_utilization", "GPU busy (%)", gpu_busy},
    {"memory_utilization", "Memory in use (%)", gpu_memory_used},
    {"gpu_temperature", "Temperature (°C)", gpu_temperature},
    {"pcie_rx", "PCIe in (MB/s)", pcie_received, 1e6},
    {"pcie_tx", "PCIe out (MB/s)", pcie_sent, 1e6},
}};

void add_to(std::optional<double>& sum, std::optional<double> more) {
  if (more) sum = sum.value_or(0) + *more;
}

// Follows one GPU through a capture.
class GpuTally {
 public:
  GpuTally(std::string id, JobFigures& all) : id_(std::move(id)), all_(all) {}

  void add(const Batch& batch) {
    Batch own{.time = batch.time};
    for (const Reading& reading : batch.readings) {
      if (reading.series->device != id_ || !reading.series->instance.empty()) continue;
      own.readings.push_back(reading);
      if (reading.series->is(gpu_memory_total) && reading.value > 0) memory_size_ = reading.value;
    }
    for (const Reading& reading : own.readings) {
      if (reading.value) add(*reading.series, *reading.value);
    }
    energy_.add(own);
  }

  JobFigures finish() {
    const Summary summary = energy_.finish({});
    figures_.energy = summary.energy_joules;
    figures_.energy_is_counted = summary.energy_is_counted;
    add_to(all_.energy, figures_.energy);
    all_.energy_is_counted &= figures_.energy_is_counted || !figures_.energy;
    add_to(all_.ecc_corrected, figures_.ecc_corrected);
    add_to(all_.ecc_uncorrected, figures_.ecc_uncorrected);
    all_.most_memory = std::max(all_.most_memory, figures_.most_memory);
    return figures_;
  }

 private:
  // The driver counts from its own start, and from 0 again after a reset.
  static void add_errors(std::optional<double>& sum, std::optional<double>& last, double count) {
    add_to(sum, !last ? 0 : count >= *last ? count - *last : count);
    last = count;
  }

  void add(const Series& series, double value) {
    if (series.is(ecc_corrected)) add_errors(figures_.ecc_corrected, corrected_, value);
    if (series.is(ecc_uncorrected)) add_errors(figures_.ecc_uncorrected, uncorrected_, value);
    if (series.is(gpu_memory_used)) {
      figures_.most_memory = std::max(figures_.most_memory, std::optional(value));
      if (!memory_size_) return;
      value = 100 * value / *memory_size_;
    }
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      if (!series.is(ranges[i].metric)) continue;
      figures_.ranges[i].add(value / ranges[i].divisor);
      all_.ranges[i].add(value / ranges[i].divisor);
    }
  }

  std::string id_;
  JobFigures& all_;
  JobFigures figures_;
  Summariser energy_;
  std::optional<double> memory_size_, corrected_, uncorrected_;
};

std::string figures_text(const JobFigures& figures) {
  const auto single = [](std::string_view label, std::optional<double> value, std::string_view unit,
                         std::string_view remark = "") {
    return text("  {:<24}{}\n", label, value ? text("{}{}", with_unit(*value, unit), remark) : "unknown");
  };
  std::string lines = single("Energy", figures.energy, "J",
                             figures.energy_is_counted ? ", from a counter" : ", from power readings");
  lines += single("Most memory used", figures.most_memory, "B");
  lines += single("ECC errors corrected", figures.ecc_corrected, "");
  lines += single("ECC errors uncorrected", figures.ecc_uncorrected, "");
  lines += text("\n  {:<21}{:>10}{:>10}{:>10}{:>11}\n", "", "max", "min", "mean", "deviation");
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const Statistics& values = figures.ranges[i];
    lines += text("  {:<21}", ranges[i].label);
    lines += values.count() == 0
                 ? text("{:>10}\n", "unknown")
                 : text("{:>10.1f}{:>10.1f}{:>10.1f}{:>11.1f}\n", values.max().value_or(0),
                        values.min().value_or(0), values.mean().value_or(0), values.deviation().value_or(0));
  }
  return lines;
}

void add_figures(JsonWriter& json, const JobReport& report, const JobFigures& figures) {
  json.member("start_time", std::llround(report.job.start_time));
  json.member("end_time", std::llround(report.job.start_time + report.seconds));
  json.member("execution_time", report.seconds).member("energy_consumed", figures.energy);
  json.key("energy_source")
      .value_or_null(!figures.energy             ? ""
                     : figures.energy_is_counted ? "counter"
                                                 : "power");
  const auto whole = [&json](std::string_view key, std::optional<double> value) {
    json.member(key, value ? std::optional(std::llround(*value)) : std::nullopt);
  };
  whole("max_gpu_memory_used", figures.most_memory);
  whole("ecc_correct", figures.ecc_corrected);
  whole("ecc_uncorrect", figures.ecc_uncorrected);
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const std::string key(ranges[i].key);
    const Statistics& values = figures.ranges[i];
    json.member(key + "_max", values.max())
        .member(key + "_min", values.min())
        .member(key + "_avg", values.mean());
    json.member(key + "_standard_deviation", values.deviation());
    // rdci's spellings, for scripts that were written against it.
    json.member(key + (key == "gpu_utilization" ? "_deviation" : "_stanard_deviation"), values.deviation());
  }
}

}  // namespace

JobReport report_on(const Job& job) {
  const bool running = job.is_running();
  JobReport report{.job = job};
  std::deque<GpuTally> tallies;
  for (const JobGpu& gpu : job.gpus) tallies.emplace_back(gpu.id, report.all);
  std::optional<double> began;
  const auto add = [&](const Batch& batch) {
    began = began.value_or(to_seconds(batch.time));
    report.seconds = std::max(report.seconds, to_seconds(batch.time) - *began);
    for (GpuTally& tally : tallies) tally.add(batch);
  };
  const FileInfo file = read_capture(job.capture_path(), {.add = add, .needs_submissions = false});
  for (GpuTally& tally : tallies) report.gpus.push_back(tally.finish());
  report.state = !file.cut_off ? "finished" : running ? "running" : "interrupted";
  return report;
}

std::string local_time(double seconds_since_1970) {
  const auto seconds = static_cast<std::time_t>(seconds_since_1970);
  std::tm parts{};
  std::array<char, 64> words{};
  localtime_r(&seconds, &parts);
  return {words.data(), std::strftime(words.data(), words.size(), "%F %T", &parts)};
}

std::string job_text(const JobReport& report, bool per_gpu) {
  const Job& job = report.job;
  std::string lines = text("Job {}: {}{}\n", job.id, report.state,
                           report.state == "interrupted" ? ", and read up to where its recorder ended" : "");
  lines += text("  {:<24}{}\n", "Start", local_time(job.start_time));
  lines += text("  {:<24}{}\n", report.state == "running" ? "Latest reading" : "End",
                local_time(job.start_time + report.seconds));
  lines += text("  {:<24}{:.1f} s\n", "Execution time", report.seconds);
  lines += figures_text(report.all);
  for (std::size_t i = 0; per_gpu && i < job.gpus.size(); ++i) {
    lines += text("\nGPU {}: {} at {}\n{}", job.gpus[i].index, job.gpus[i].name, job.gpus[i].id,
                  figures_text(report.gpus[i]));
  }
  return lines + text("\nCapture: {}\n", printable(job.capture_path()));
}

void add_job_json(JsonWriter& json, const JobReport& report, bool per_gpu) {
  json.key("job_id")
      .value(report.job.id)
      .key("state")
      .value(report.state)
      .key("capture")
      .value(report.job.capture_path());
  add_figures(json.key("job_summary").begin_object(), report, report.all);
  json.end_object();
  for (std::size_t i = 0; per_gpu && i < report.gpus.size(); ++i) {
    const JobGpu& gpu = report.job.gpus[i];
    json.key(text("gpu_{}", gpu.index)).begin_object().key("device").value(gpu.id);
    add_figures(json, report, report.gpus[i]);
    json.end_object();
  }
}

}  // namespace ringside::tools
