#include "sampler/base/text.hpp"
#include "sampler/sensors/amd_metrics_table.hpp"
#include "sampler/sensors/file_sensors.hpp"

namespace ringside {
namespace {

using Table = AmdMetricsTable;

struct Field {
  Table::Value Table::*member;
  const Metric& metric;
  const char* instance = "";
  bool of_system = false;
};

constexpr std::array<Field, 15> fields{{
    {&Table::busy, metrics::gpu_busy},
    {&Table::busy, metrics::engine_busy, "render"},
    {&Table::video_busy, metrics::engine_busy, "video"},
    {&Table::memory_busy, metrics::gpu_memory_busy},
    {&Table::clock, metrics::gpu_clock},
    {&Table::memory_clock, metrics::gpu_memory_clock},
    {&Table::power, metrics::gpu_power},
    {&Table::temperature, metrics::gpu_temperature},
    {&Table::junction_temperature, metrics::gpu_temperature, "junction"},
    {&Table::memory_temperature, metrics::gpu_temperature, "memory"},
    {&Table::soc_temperature, metrics::gpu_temperature, "soc"},
    {&Table::fan, metrics::gpu_fan},
    {&Table::package_power, metrics::cpu_power, "", true},
    {&Table::ram_reads, metrics::ram_reads, "", true},
    {&Table::ram_writes, metrics::ram_writes, "", true},
}};

// The size of an energy step is documented only for Arcturus and Aldebaran.
constexpr double joules_per_step = 15.259e-6;
bool has_known_energy_step(const Gpu& gpu) {
  return (gpu.device_id >= 0x7388 && gpu.device_id <= 0x7390) ||
         (gpu.device_id >= 0x7408 && gpu.device_id <= 0x7410);
}

class MetricsTable final : public Source {
 public:
  MetricsTable(const SourceSetup& setup, const std::string& path)
      : host_(setup.host), file_(setup.host, path) {
    for (const Field& field : fields) {
      series_.push_back(field.of_system ? make_series(field.metric, Scope::system, setup.source)
                                        : setup.series(field.metric, field.instance));
    }
    for (const char* limit : {"power", "current", "thermal", "other"}) {
      limits_.push_back(setup.series(metrics::gpu_throttled, limit));
    }
    if (has_known_energy_step(*setup.gpu)) energy_.emplace(setup.series(metrics::gpu_energy), nullptr);
  }

  void sample(Nanos time, Batch& out) override {
    const FileText file = file_.read();
    const auto table = decode_amd_metrics(file.content);
    const std::string reason = table  ? "the firmware gives no usable value"
                               : file ? "gpu_metrics is damaged or of an unknown version"
                                      : reason_for(file.error);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const Table::Value value = table ? (*table).*fields[i].member : std::nullopt;
      // A field that this chip never fills is left to other sources to explain.
      given_[i] |= value.has_value();
      if (given_[i]) out.readings.push_back({series_[i], time, value, value ? "" : reason});
    }
    add_limits(table.value_or(Table{}), time, reason, out);
    if (energy_ && table && table->energy_steps) {
      energy_->add({energy_->energy(), time, *table->energy_steps * joules_per_step}, host_.now(), out);
    }
  }

 private:
  void add_limits(const Table& table, Nanos time, const std::string& reason, Batch& out) {
    const auto before = std::exchange(counts_, table.limited_count);
    for (std::size_t i = 0; i < limits_.size(); ++i) {
      std::optional<double> held;
      if (table.limited) {
        held = (*table.limited)[i];
      } else if (counts_ && before) {
        held = (*counts_)[i] > (*before)[i];
      } else if (table.limited_somehow) {
        if (i != Table::other_limit) continue;
        held = *table.limited_somehow;
      }
      out.readings.push_back({limits_[i], time, held, held ? "" : counts_ ? needs_second_reading : reason});
    }
  }

  const Host& host_;
  SensorFile file_;
  std::vector<SeriesRef> series_, limits_;
  std::array<bool, fields.size()> given_{};
  std::optional<std::array<double, Table::limit_count>> counts_;
  std::optional<EnergyMeter> energy_;
};

}  // namespace

SourceKind gpu_metrics_source() {
  SourceKind kind{.name = "gpu_metrics",
                  .description = "The table of an AMD GPU's firmware: throttling, and whatever sysfs lacks.",
                  .needs = "amdgpu with Vega 12 or a later chip",
                  .drivers = {"amdgpu"},
                  .rank = Rank::fallback,
                  .metrics = {metrics::gpu_throttled, metrics::gpu_energy},
                  .open = [](SourceSetup& setup) {
                    const std::string path = setup.gpu->device_path + "/gpu_metrics";
                    if (!setup.host.exists(path)) return;
                    setup.add("gpu_metrics", SensorDemand::summary,
                              std::make_shared<MetricsTable>(setup, path));
                  }};
  for (const Field& field : fields) kind.metrics.push_back(field.metric);
  return kind;
}

}  // namespace ringside
