#include "tools/counters/oa/importer.hpp"

#include <stdexcept>

#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"
#include "tools/counters/oa/recording.hpp"

namespace ringside::counters {
namespace {

constexpr std::size_t largest_start = std::size_t{1} << 30;

Bytes as_bytes(std::string_view content) {
  return {reinterpret_cast<const std::uint8_t*>(content.data()), content.size()};
}

// The next whole records. Empty at the end, and at one that is cut off or damaged.
Bytes take_records(Input& input) {
  const Bytes ahead = as_bytes(input.peek(1 << 20));
  Bytes rest = ahead;
  while (!take_record(rest).empty()) continue;
  return as_bytes(input.take(ahead.size() - rest.size()));
}

// Reports can be decoded once two correlations have shown the clock's rate. Those before are put in `held`.
OaRecording read_start(Input& input, std::vector<std::uint8_t>& held) {
  append(held, take_records(input));
  OaRecording recording = parse_oa_recording(held);
  for (Bytes part; recording.correlations.size() < 2 && !(part = take_records(input)).empty();) {
    if (held.size() + part.size() > largest_start)
      throw std::runtime_error("its first GiB lacks two clock correlations. Record a shorter run.");
    continue_oa_recording(recording, part);
    append(held, part);
  }
  return recording;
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
  std::vector<std::uint8_t> held;
  OaRecording recording = read_start(input, held);
  const OaSelection selection = recorded_metrics(recording);
  import.info.subject = {.gpu_name = text("Intel 8086:{:04x}", recording.facts.device_id),
                         .driver = std::string(name_of(recording.facts.driver))};

  Course course(selection);
  OaCounts totals;
  Nanos end = 0, plotted = unknown_time;
  std::uint64_t reports = 0, overruns = 0;
  OaReplay replay(selection, [&](Nanos time, const OaStep& step) {
    totals += step.counts;
    end = time;
    ++reports;
    overruns += step.overrun ? 1 : 0;
    if (time - 100 * millisecond >= plotted) course.add(plotted = time, totals, import);
  });
  replay.add(held);
  for (Bytes part; !(part = take_records(input)).empty();) {
    continue_oa_recording(recording, part);
    replay.add(part);
  }
  import.info.cut_off = !input.peek(1).empty();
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
