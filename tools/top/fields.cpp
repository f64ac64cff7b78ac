#include "tools/top/fields.hpp"

#include <algorithm>

#include "capture/import/intel_gpu_top.hpp"
#include "sampler/base/text.hpp"
#include "sampler/client_table.hpp"

namespace ringside::tools {
namespace {

using namespace intel_gpu_top;
constexpr int most_gts = 8;

// Where only a class is measured, it can stand for its member if it has just one.
bool is_single_engine(const GpuState& state, const std::string& name) {
  const auto has_several = [&](const Client& client) {
    const Client::Engine* engine = find_engine(client, name);
    return engine != nullptr && engine->capacity > 1;
  };
  return name.find('/') == std::string::npos &&
         std::none_of(state.clients.clients.begin(), state.clients.clients.end(), has_several);
}

}  // namespace

std::optional<double> RecordField::value(const GpuState& state) const {
  const auto number = state.value(metric, instance);
  return number ? std::optional(*number / factor) : std::nullopt;
}

std::vector<RecordField> counter_fields(const GpuState& state, bool per_gt) {
  const bool numbered = per_gt && state.find(metrics::gpu_clock, gt_instance(1)) != nullptr;
  std::vector<RecordField> fields;
  for (const auto* first = counters.begin(); first != counters.end();) {
    const auto* last = std::find_if(first, counters.end(),
                                    [first](const auto& other) { return other.group != first->group; });
    const bool split = numbered && first->per_gt;
    for (int gt = 0; gt < (split ? most_gts : 1); ++gt) {
      for (const auto& counter : std::span(first, last)) {
        if (!state.value(counter.metric, gt_instance(gt))) continue;
        fields.push_back({text("{}{}", counter.group, split ? text("-gt{}", gt) : ""),
                          std::string(counter.key), counter.unit,
                          text("{}{}", counter.heading, split ? text(" GT{}", gt) : ""),
                          std::string(counter.column), counter.metric, gt_instance(gt), counter.factor});
      }
    }
    first = last;
  }
  return fields;
}

std::vector<RecordField> engine_fields(const GpuState& state, bool physical) {
  std::vector<RecordField> fields;
  for (const std::string& engine : state.engines(physical)) {
    const std::string name = physical && is_single_engine(state, engine) ? engine + "/0" : engine;
    for (const EngineCounter& counter : engine_counters) {
      const Reading* reading = state.find(counter.metric, engine);
      if (reading == nullptr || (!reading->value && !reading->series->is(metrics::engine_busy))) continue;
      fields.push_back({translate_engine(name, &EngineName::ours, &EngineName::json),
                        std::string(counter.key), "%",
                        translate_engine(name, &EngineName::ours, &EngineName::csv),
                        std::string(counter.column), counter.metric, engine});
    }
  }
  return fields;
}

}  // namespace ringside::tools
