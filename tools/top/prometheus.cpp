#include <algorithm>
#include <cmath>
#include <set>

#include "sampler/base/text.hpp"
#include "sampler/client_table.hpp"
#include "tools/top/records.hpp"

namespace ringside::tools {
namespace {

// Prometheus wants base units, named in the metric.
struct BaseUnit {
  std::string_view ours, suffix;
  double multiplier = 1, divisor = 1;
};
constexpr std::array<BaseUnit, 10> base_units{{{"%", "_ratio", 1, 100},
                                               {"MHz", "_hertz", 1e6},
                                               {"W", "_watts"},
                                               {"J", "_joules_total"},
                                               {"°C", "_celsius"},
                                               {"mV", "_volts", 1, 1000},
                                               {"B", "_bytes"},
                                               {"B/s", "_bytes_per_second"},
                                               {"RPM", "_rpm"},
                                               {"/s", "_per_second"}}};

std::string escaped(std::string_view words, std::string_view special) {
  std::string result;
  for (const char letter : printable(words)) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

class Families {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  void add(std::string_view name, std::string_view help, Labels labels, double value) {
    if (!std::isfinite(value)) return;
    std::string pairs;
    for (const auto& [label, content] : labels) {
      if (!content.empty())
        pairs += text("{}{}=\"{}\"", pairs.empty() ? "" : ",", label, escaped(content, "\\\""));
    }
    std::string family = "ringside_" + lower_case(name);
    std::replace_if(
        family.begin(), family.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    const std::string sample = pairs.empty() ? family : text("{}{{{}}}", family, pairs);
    // The system's readings come with every GPU.
    if (!samples_.insert(sample).second) return;
    std::string& lines = families_[family];
    if (lines.empty()) {
      lines = text("# HELP {0} {1}\n# TYPE {0} {2}\n", family, escaped(help, "\\"),
                   family.ends_with("_total") ? "counter" : "gauge");
    }
    lines += text("{} {}\n", sample, value);
  }

  std::string all() const {
    std::string lines;
    for (const auto& family : families_) lines += family.second;
    return lines;
  }

 private:
  std::map<std::string, std::string> families_;
  std::set<std::string> samples_;
};

void add_reading(Families& families, const Series& series, double value) {
  const auto* unit = std::find_if(base_units.begin(), base_units.end(),
                                  [&](const BaseUnit& base) { return base.ours == series.unit; });
  const BaseUnit base = unit != base_units.end() ? *unit : BaseUnit{};
  const bool is_engine = series.name.starts_with("engine.");
  // Prometheus keeps the label "instance" for the machine.
  families.add(text("{}{}", series.name, series.name.starts_with("ecc.") ? "_errors_total" : base.suffix),
               series.description,
               {{"device", series.device},
                {is_engine ? "engine" : "part", series.instance},
                {"scope", series.scope == Scope::game ? "container" : ""}},
               value * base.multiplier / base.divisor);
}

void add_process(Families& families, const Client& client) {
  const std::string pid = std::to_string(client.pid);
  for (const Client::Engine& engine : client.engines) {
    if (!engine.busy_percent) continue;
    families.add("client_busy_ratio", "Share of an engine class that a process used.",
                 {{"device", client.device}, {"pid", pid}, {"name", client.name}, {"engine", engine.name}},
                 *engine.busy_percent / 100);
  }
  for (const Client::Memory& memory : client.memory) {
    const auto bytes = memory.resident ? memory.resident : memory.total;
    if (!bytes) continue;
    families.add("client_memory_bytes", "GPU memory that a process holds in a region.",
                 {{"device", client.device}, {"pid", pid}, {"name", client.name}, {"region", memory.region}},
                 static_cast<double>(*bytes));
  }
}

}  // namespace

std::string prometheus_text(const std::vector<GpuState>& gpus) {
  Families families;
  for (const GpuState& state : gpus) {
    families.add("gpu_info", "Always 1. Its labels describe the GPU.",
                 {{"device", state.gpu.id}, {"name", state.gpu.name}, {"driver", state.gpu.driver}}, 1);
    for (const Reading& reading : state.readings) {
      if (reading.value) add_reading(families, *reading.series, *reading.value);
    }
    for (const Client& client : make_client_table(state.clients, {}).rows) add_process(families, client);
  }
  return families.all();
}

}  // namespace ringside::tools
