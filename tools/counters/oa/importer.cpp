#include "tools/counters/oa/importer.hpp"

#include <stdexcept>

#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"
#include "tools/counters/oa/recording.hpp"

namespace ringside::counters {
namespace {

constexpr std::size_t largest_recording = std::size_t{4} << 30;

Bytes as_bytes(std::string_view content) {
  return {reinterpret_cast<const std::uint8_t*>(content.data()), content.size()};
}

std::vector<std::uint8_t> read_all(Input& input) {
  std::vector<std::uint8_t> file;
  for (std::string_view part; !(part = input.take(1 << 20)).empty();) {
    if (file.size() + part.size() > largest_recording) {
      throw std::runtime_error("an OA recording may have at most 4 GiB. Record a shorter run.");
    }
    append(file, as_bytes(part));
  }
  return file;
}

// The GPU's load and clock over time, for plots.
class Course {
 public:
  explicit Course(const OaSelection& all) : all_(all) {
    for (const OaChoice& choice : all.choices) {
      if (choice.name == "GpuBusy" || choice.name == "GPU_BUSY") add(metrics::gpu_busy, choice);
      if (choice.name == "AvgGpuCoreFrequency")
        add(metrics::gpu_clock, {.metric = choice.metric, .scale = 1e-6});
    }
  }

  void add(Nanos time, const OaCounts& totals, Import& import) {
    const OaCounts counts = totals - std::exchange(previous_, totals);
    Batch batch{.time = time};
    for (const auto& [series, choice] : series_) {
      batch.readings.push_back(
          {series, time, counts.empty() ? std::nullopt : std::optional(all_.value(choice, counts))});
    }
    import.add(batch);
  }

 private:
  void add(const Metric& metric, const OaChoice& choice) {
    series_.emplace_back(make_series(metric, Scope::gpu, "oa"), choice);
  }

  const OaSelection& all_;
  std::vector<std::pair<SeriesRef, OaChoice>> series_;
  OaCounts previous_;
};

void read_recording(Input& input, Import& import) {
  const std::vector<std::uint8_t> file = read_all(input);
  const OaRecording recording = parse_oa_recording(file);
  const OaSelection selection = recorded_metrics(recording);
  import.info.subject = {.gpu_name = text("Intel 8086:{:04x}", recording.facts.device_id),
                         .driver = std::string(name_of(recording.facts.driver))};
  import.info.cut_off = recording.cut_off;

  Course course(selection);
  OaCounts totals;
  Nanos end = 0, plotted = unknown_time;
  std::uint64_t reports = 0, overruns = 0;
  replay(recording, selection, [&](Nanos time, const OaStep& step) {
    totals += step.counts;
    end = time;
    ++reports;
    overruns += step.overrun ? 1 : 0;
    if (time - 100 * millisecond >= plotted) course.add(plotted = time, totals, import);
  });
  if (totals.empty())
    throw std::runtime_error("it has fewer than two OA reports in a row. Record for longer.");
  if (end != plotted) course.add(end, totals, import);

  Batch batch{.time = end};
  for (const OaChoice& choice : selection.choices) {
    const std::string name = text("{}{}", metrics::oa_prefix, choice.name);
    batch.readings.push_back(
        {make_series({name, choice.metric->label, choice.unit, choice.metric->description}, Scope::gpu, "oa",
                     {}, std::string(selection.set->name)),
         end, selection.value(choice, totals)});
  }
  import.add(batch);
  import.info.notes.push_back(text("OA metrics are GPU-wide, and cover all {} reports together.", reports));
  if (overruns > 0) {
    import.info.notes.push_back(
        text("Reports were lost {} time(s). Where a counter may have wrapped unseen, the gap is left out.",
             overruns));
  }
}

}  // namespace

Importer oa_importer() {
  return {"Intel OA recording", [](std::string_view head) { return is_oa_recording(as_bytes(head)); },
          read_recording};
}

}  // namespace ringside::counters
