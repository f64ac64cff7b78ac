#include "tools/counters/pmu/gauges.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"
#include "tools/counters/base/drm_node.hpp"
#include "tools/counters/base/engine_names.hpp"

namespace ringside::counters {
namespace {

using Events = std::vector<std::size_t>;
constexpr double percent_of_nanoseconds = 100.0 / second;

SeriesRef series(const Metric& metric, const Gpu& gpu, std::string instance = {}) {
  return make_series(metric, Scope::gpu, "pmu", gpu.id, std::move(instance));
}

void extend(Events& events, const Events& more) { events.insert(events.end(), more.begin(), more.end()); }

bool is_integrated(const Gpu& gpu) {
  return (gpu.driver == "i915" || gpu.driver == "xe") && gpu.id.starts_with("0000:00:");
}

Pmu pmu_of(const Host& host, const Gpu& gpu) {
  std::string name = text("{}_{}", gpu.driver, gpu.id);
  std::replace(name.begin(), name.end(), ':', '_');
  return {host, gpu.driver == "i915" && is_integrated(gpu) && !Pmu(host, name) ? "i915" : name};
}

std::string gt_name(unsigned gt) { return gt == 0 ? "" : text("gt{}", gt); }

// Gathers one metric of each engine, and gives it for the engine's class too.
class EngineGauges {
 public:
  EngineGauges(const Metric& metric, const Gpu& gpu) : metric_(metric), gpu_(gpu) {}

  void add(std::string_view engine_class, std::string_view index, Gauge gauge) {
    if (gauge.events.empty()) return;
    gauge.series = series(metric_, gpu_, text("{}/{}", engine_class, index));
    classes_[engine_class].push_back(std::move(gauge));
  }

  void add_to(PmuMeter& meter) const {
    for (const auto& [name, members] : classes_) {
      Gauge whole{series(metric_, gpu_, std::string(name)), {}, members[0].factor, members[0].form};
      for (const Gauge& member : members) {
        extend(whole.events, member.events);
        extend(whole.divisors, member.divisors);
      }
      // A class's shares are the mean of its members', and its depths their sum.
      const bool is_mean = metric_.unit == "%" && whole.form != Gauge::Form::ratio;
      if (is_mean) whole.factor /= static_cast<double>(members.size());
      meter.add(whole);
      for (const Gauge& member : members) meter.add(member);
    }
  }

 private:
  const Metric& metric_;
  const Gpu& gpu_;
  std::map<std::string_view, std::vector<Gauge>> classes_;
};

void add_i915_engines(PmuMeter& meter, const Pmu& pmu, const Gpu& gpu) {
  const std::pair<std::string_view, const Metric&> kinds[] = {
      {"-busy", metrics::engine_busy},         {"-wait", metrics::engine_wait},
      {"-sema", metrics::engine_sema},         {"-queued", metrics::engine_queued},
      {"-runnable", metrics::engine_runnable}, {"-running", metrics::engine_running}};
  const std::vector<std::string> events = pmu.events();
  for (const auto& [suffix, metric] : kinds) {
    EngineGauges gauges(metric, gpu);
    for (const std::string_view event : events) {
      if (!event.ends_with(suffix)) continue;
      const std::string_view engine = event.substr(0, event.size() - suffix.size());
      const IntelEngineClass* engine_class = intel_class_of(engine);
      if (engine_class == nullptr) continue;
      const double factor =
          metric.unit == "%" ? percent_of_nanoseconds : pmu.scale(event).value_or(1.0 / 1024);
      gauges.add(engine_class->name, engine.substr(engine_class->prefix.size()),
                 {.events = meter.open(pmu.config(event)), .factor = factor});
    }
    gauges.add_to(meter);
  }
}

void add_i915_clocks(PmuMeter& meter, const Pmu& pmu, const Gpu& gpu) {
  constexpr unsigned most_gts = 4;
  meter.add({series(metrics::gpu_interrupts, gpu), meter.open(pmu.config("interrupts"))});
  for (unsigned gt = 0; gt < most_gts; ++gt) {
    const auto add = [&](const Metric& metric, std::string_view event, double factor) {
      auto config = pmu.config(text("{}-gt{}", event, gt));
      if (!config && gt == 0) config = pmu.config(event);
      meter.add({series(metric, gpu, gt_name(gt)), meter.open(config), factor});
    };
    add(metrics::gpu_clock, "actual-frequency", 1);
    add(metrics::gpu_clock_requested, "requested-frequency", 1);
    add(metrics::gpu_rc6, "rc6-residency", percent_of_nanoseconds);
  }
}

std::optional<std::uint64_t> xe_config(const Pmu& pmu, std::string_view event, const xe::Engine& engine) {
  std::uint64_t config = 0;
  for (const auto& part :
       {pmu.config(event), pmu.field("gt", engine.gt), pmu.field("engine_class", engine.engine_class),
        pmu.field("engine_instance", engine.instance)}) {
    if (!part) return std::nullopt;
    config |= *part;
  }
  return config;
}

std::vector<xe::Engine> xe_engines(const Pmu& pmu, const Gpu& gpu) {
  // Asking the driver wakes the GPU, which a user without the rights should not do again and again.
  EventGroup(pmu.type(), pmu.cpus().front()).add(pmu.config("gt-c6-residency").value_or(0));
  return DrmNode(gpu.render_node()).xe_engines();
}

void add_xe_engines(PmuMeter& meter, const Pmu& pmu, const Gpu& gpu) {
  EngineGauges gauges(metrics::engine_busy, gpu);
  std::array<unsigned, intel_engine_classes.size()> counts{};  // instances repeat on each tile
  for (const xe::Engine& engine : xe_engines(pmu, gpu)) {
    if (engine.engine_class >= counts.size()) continue;
    gauges.add(intel_engine_classes[engine.engine_class].name, std::to_string(counts[engine.engine_class]++),
               {.events = meter.open(xe_config(pmu, "engine-active-ticks", engine)),
                .factor = 100,
                .form = Gauge::Form::ratio,
                .divisors = meter.open(xe_config(pmu, "engine-total-ticks", engine))});
  }
  gauges.add_to(meter);
}

void add_xe_clocks(PmuMeter& meter, const Pmu& pmu, const Gpu& gpu) {
  std::set<std::uint16_t> gts;
  for (const xe::Engine& engine : xe_engines(pmu, gpu)) gts.insert(engine.gt);
  for (const std::uint16_t gt : gts) {
    const auto add = [&](const Metric& metric, std::string_view event, double factor, Gauge::Form form) {
      meter.add(
          {series(metric, gpu, gt_name(gt)), meter.open(xe_config(pmu, event, {.gt = gt})), factor, form});
    };
    add(metrics::gpu_clock, "gt-actual-frequency", 1, Gauge::Form::per_read);
    add(metrics::gpu_clock_requested, "gt-requested-frequency", 1, Gauge::Form::per_read);
    add(metrics::gpu_rc6, "gt-c6-residency", percent_of_nanoseconds * millisecond, Gauge::Form::per_second);
  }
}

using AddGauges = void(PmuMeter&, const Pmu&, const Gpu&);

std::shared_ptr<PmuMeter> open_gpu_pmu(const Host& host, const Gpu& gpu, AddGauges* for_i915,
                                       AddGauges* for_xe) {
  auto meter = std::make_shared<PmuMeter>();
  const Pmu pmu = pmu_of(host, gpu);
  if (!pmu || (gpu.driver != "i915" && gpu.driver != "xe")) return meter;
  meter->begin_group(pmu, pmu.cpus().front());
  (gpu.driver == "xe" ? for_xe : for_i915)(*meter, pmu, gpu);
  return meter;
}

// Adds the event, from the meter's latest group, to a sum over packages or memory controllers.
void sum_into(Gauge& gauge, PmuMeter& meter, const Pmu& pmu, std::string_view event, double unit = 1) {
  const std::optional<double> scale = pmu.scale(event);
  if (!scale) return;
  extend(gauge.events, meter.open(pmu.config(event)));
  gauge.factor = *scale * unit;
}

}  // namespace

std::shared_ptr<PmuMeter> open_engine_pmu(const Host& host, const Gpu& gpu) {
  return open_gpu_pmu(host, gpu, add_i915_engines, add_xe_engines);
}

std::shared_ptr<PmuMeter> open_clock_pmu(const Host& host, const Gpu& gpu) {
  return open_gpu_pmu(host, gpu, add_i915_clocks, add_xe_clocks);
}

std::shared_ptr<PmuMeter> open_package_pmus(const Host& host, const Gpu& gpu) {
  constexpr double mebibyte = 1 << 20;
  const auto of_system = [](const Metric& metric) {
    return Gauge{make_series(metric, Scope::system, "pmu")};
  };
  Gauge package = of_system(metrics::cpu_power), graphics{series(metrics::gpu_power, gpu)};
  Gauge reads = of_system(metrics::ram_reads), writes = of_system(metrics::ram_writes);

  auto meter = std::make_shared<PmuMeter>();
  for (const std::string& name : Pmu::all(host)) {
    const bool is_old_imc = name == "uncore_imc";
    if (name != "power" && !is_old_imc && !name.starts_with("uncore_imc_free_running")) continue;
    const Pmu pmu(host, name);
    for (const int cpu : pmu.cpus()) {
      meter->begin_group(pmu, cpu);
      if (name == "power") {
        sum_into(package, *meter, pmu, "energy-pkg");
        if (is_integrated(gpu)) sum_into(graphics, *meter, pmu, "energy-gpu");
      } else {
        sum_into(reads, *meter, pmu, is_old_imc ? "data_reads" : "data_read", mebibyte);
        sum_into(writes, *meter, pmu, is_old_imc ? "data_writes" : "data_write", mebibyte);
      }
    }
  }
  const Gauge energy{series(metrics::gpu_energy, gpu), graphics.events, graphics.factor, Gauge::Form::total};
  for (const Gauge& gauge : {package, graphics, energy, reads, writes}) meter->add(gauge);
  return meter;
}

}  // namespace ringside::counters
