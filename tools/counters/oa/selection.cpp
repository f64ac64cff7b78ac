#include "tools/counters/oa/selection.hpp"

#include <algorithm>
#include <stdexcept>

#include "sampler/base/text.hpp"

namespace ringside::counters {
namespace {

constexpr std::string_view clock_in_hz = "AvgGpuCoreFrequency", clock_in_mhz = "AvgGpuCoreFrequencyMHz";

// Each row is one measurement, as successive generations name it.
constexpr std::array<std::string_view, 3> equivalents[] = {
    {clock_in_hz, clock_in_mhz},
    {"GpuBusy", "GPU_BUSY"},
    {"EuActive", "XveActive", "XVE_ACTIVE"},
    {"EuStall", "XveStall", "XVE_STALL"},
    {"EuThreadOccupancy", "XveThreadOccupancy", "XVE_THREADS_OCCUPANCY_ALL"},
    {"EuFpuBothActive", "XveFpuEmActive"},
    {"VsFpu0Active", "VsFpuActive"},
    {"VsFpu1Active", "VsEmActive"},
    {"PsFpu0Active", "PsFpuActive"},
    {"PsFpu1Active", "PsEmActive"},
    {"Sampler0Busy", "Sampler00Busy"},
    {"Sampler0Bottleneck", "Sampler00Bottleneck"},
    {"SamplesWritten", "PIXEL_WRITE"},
    {"SamplesBlended", "PIXEL_BLEND"},
    {"SamplesKilledInPs", "SHADER_PIX_KILL"},
    {"SlmBytesRead", "SLM_BYTE_READ"},
    {"SlmBytesWritten", "SLM_BYTE_WRITE"},
    {"GtiReadThroughput", "GPU_MEMORY_BYTE_READ"},
    {"GtiWriteThroughput", "GPU_MEMORY_BYTE_WRITE"},
};

OaChoice as_named(const OaMetric& metric) { return {metric.name, metric.unit, &metric}; }

std::optional<OaChoice> find(const OaSet& set, std::string_view name) {
  const std::string wanted = lower_case(name);
  for (const OaMetric& metric : set.metrics) {
    if (lower_case(metric.name) == wanted) return as_named(metric);
  }
  for (const OaMetric& metric : set.metrics) {
    for (const std::string_view alias : aliases_of(metric)) {
      if (lower_case(alias) != wanted) continue;
      if (alias == clock_in_mhz) return OaChoice{alias, "MHz", &metric, 1e-6};
      return OaChoice{alias, metric.unit, &metric};
    }
  }
  return std::nullopt;
}

void add(std::vector<OaChoice>& choices, const OaChoice& choice) {
  const auto same = [&](const OaChoice& other) { return other.name == choice.name; };
  if (std::none_of(choices.begin(), choices.end(), same)) choices.push_back(choice);
}

std::vector<OaChoice> headline(const OaSet& set) {
  constexpr std::size_t rows = 8;
  std::vector<OaChoice> choices;
  for (const char* name : {"GpuBusy", "AvgGpuCoreFrequencyMHz", "EuActive", "EuStall", "EuThreadOccupancy",
                           "SamplersBusy", "GtiReadThroughput", "GtiWriteThroughput"}) {
    if (const auto choice = find(set, name))
      add(choices, choice->scale == 1 ? as_named(*choice->metric) : *choice);
  }
  for (const OaMetric& metric : set.metrics) {
    const bool is_time =
        metric.name == "GpuTime" || metric.name == "GpuCoreClocks" || metric.name == clock_in_hz;
    if (choices.size() < rows && !is_time) add(choices, as_named(metric));
  }
  return choices;
}

}  // namespace

double OaSelection::value(const OaChoice& choice, const OaCounts& counts) const {
  const auto evaluate = [&](const OaCounts& part) { return catalogue->evaluate(*set, *choice.metric, part); };
  // The equations multiply ticks by 10^9 in 64 bits, which overflows after seconds at GPU clock rates. They
  // are proportional to the counts or independent of their scale, so a long sample is evaluated scaled down.
  constexpr std::uint64_t safe_ticks = std::uint64_t{1} << 33;
  const OaMetric& metric = *choice.metric;
  const bool is_duration = metric.unit == "ns" || metric.unit == "µs";
  const std::uint64_t ticks = std::max(counts.values[0], counts.values[1]);
  if (ticks < safe_ticks || (metric.unit != "Hz" && !is_duration)) return evaluate(counts) * choice.scale;
  const std::uint64_t divisor = ticks / safe_ticks + 1;
  OaCounts scaled = counts;
  for (std::uint64_t& count : scaled.values) count /= divisor;
  return evaluate(scaled) * choice.scale * (is_duration ? static_cast<double>(divisor) : 1);
}

OaSelection select_metrics(std::shared_ptr<const OaCatalogue> catalogue, std::string_view set_name,
                           std::span<const std::string> names) {
  const OaSet& set = catalogue->set(set_name);
  OaSelection selection{std::move(catalogue), &set};
  if (names.empty()) selection.choices = headline(set);
  for (const std::string& name : names) {
    if (lower_case(name) == "all") {
      for (const OaMetric& metric : set.metrics) add(selection.choices, as_named(metric));
    } else if (const auto choice = find(set, name)) {
      add(selection.choices, *choice);
    } else {
      std::vector<std::string_view> known;
      for (const OaMetric& metric : set.metrics) known.push_back(metric.name);
      throw std::runtime_error(text("{} has no metric {} on this GPU: try {}, or see `ringside metrics list`",
                                    set.name, name, nearest(name, known)));
    }
  }
  return selection;
}

std::vector<std::string_view> aliases_of(const OaMetric& metric) {
  std::vector<std::string_view> aliases;
  for (const auto& row : equivalents) {
    if (std::find(row.begin(), row.end(), metric.name) == row.end()) continue;
    std::copy_if(row.begin(), row.end(), std::back_inserter(aliases),
                 [&](std::string_view name) { return !name.empty() && name != metric.name; });
  }
  return aliases;
}

}  // namespace ringside::counters
