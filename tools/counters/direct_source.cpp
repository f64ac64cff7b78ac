#include "tools/counters/direct_source.hpp"

#include <algorithm>

#include "tools/counters/counters.hpp"

namespace ringside::counters {
namespace {

class DirectSource final : public Source {
 public:
  DirectSource(const Gpu& gpu, bool physical_engines)
      : subscription_(
            counters_,
            {.device = gpu.id, .engines = true, .sensors = true, .physical_engines = physical_engines}) {}

  void sample(Nanos time, Batch& out) override {
    subscription_.sample(time, {}, out);
    counters_.close_unread();
  }

 private:
  Counters counters_;
  Subscription subscription_;
};

}  // namespace

SourceKind direct_source() {
  const std::vector<SourceKind> kinds = catalogue();
  std::vector<Metric> given = std::find_if(kinds.begin(), kinds.end(), [](const SourceKind& kind) {
                                return kind.name == "service";
                              })->metrics;
  std::erase_if(given, [](const Metric& metric) { return metric.name.starts_with(metrics::oa_prefix); });
  return {.name = "counters",
          .description = "Perf counters and every process's queue depths, without the service.",
          .needs = "root",
          .rank = Rank::counter,
          .metrics = std::move(given),
          .open = [](SourceSetup& setup) {
            if (!setup.host.is_this_machine()) return;
            setup.add("counters", SensorDemand::summary,
                      std::make_shared<DirectSource>(*setup.gpu, setup.audience.physical_engines));
          }};
}

}  // namespace ringside::counters
