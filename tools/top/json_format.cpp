#include <algorithm>
#include <cmath>

#include "capture/import/intel_gpu_top.hpp"
#include "capture/json_writer.hpp"
#include "sampler/base/text.hpp"
#include "sampler/client_table.hpp"
#include "tools/top/fields.hpp"
#include "tools/top/records.hpp"

namespace ringside::tools {
namespace {

using namespace intel_gpu_top;

// One member a line, with tabs, as in intel_gpu_top: scripts pick its output apart with grep.
class Lines {
 public:
  std::string out = "{";

  void open(std::string_view key) {
    member(key, "{");
    ++depth_;
    empty_ = true;
  }
  void close() {
    out += '\n' + std::string(--depth_, '\t') + '}';
    empty_ = false;
  }
  void words(std::string_view key, std::string_view value) { member(key, quoted(value)); }
  void number(std::string_view key, double value) {
    member(key, std::isfinite(value) ? text("{:f}", value) : "null");
  }

 private:
  static std::string quoted(std::string_view words) { return JsonWriter().value(words).out; }

  void member(std::string_view key, std::string_view json) {
    out.append(std::exchange(empty_, false) ? "\n" : ",\n").append(depth_, '\t');
    out.append(quoted(key)).append(": ").append(json);
  }

  std::size_t depth_ = 1;
  bool empty_ = true;
};

void add_groups(Lines& lines, const std::vector<RecordField>& fields, const GpuState& state) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const RecordField& field = fields[i];
    if (i == 0 || fields[i - 1].group != field.group) lines.open(field.group);
    lines.number(field.key, field.value(state).value_or(NAN));
    if (i + 1 < fields.size() && fields[i + 1].group == field.group) continue;
    lines.words("unit", field.unit);
    lines.close();
  }
}

void add_client(Lines& lines, const Client& client, const RecordOptions& options) {
  lines.open(std::to_string(client.id));
  lines.words("name", client.name);
  lines.words("pid", std::to_string(client.pid));
  if (!client.memory.empty()) {
    lines.open("memory");
    for (const Client::Memory& memory :
         options.memory_regions ? client.memory : system_and_local(client.memory)) {
      lines.open(memory.region);
      for (const auto& [key, field] : memory_keys) {
        if (memory.*field) lines.words(key, std::to_string(*(memory.*field)));
      }
      lines.close();
    }
    lines.close();
  }
  lines.open("engine-classes");
  for (const Client::Engine& engine : client.engines) {
    if (!engine.busy_percent) continue;
    lines.open(translate_engine(engine.name, &EngineName::ours, &EngineName::json));
    // intel_gpu_top counts a client's time against one engine of the class.
    lines.words("busy", text("{:f}", *engine.busy_percent * engine.capacity));
    lines.words("unit", "%");
    lines.close();
  }
  lines.close();
  lines.close();
}

// What intel_gpu_top has no place for.
void add_extras(Lines& lines, const GpuState& state) {
  lines.open("ringside");
  lines.words("device", state.gpu.id);
  lines.words("driver", state.gpu.driver);
  if (state.has_clients)
    lines.words("clients-scope", state.clients.scope == Scope::game ? "container" : "gpu");
  for (const Reading& reading : state.readings) {
    const Series& series = *reading.series;
    if (!reading.value || series.name.starts_with("engine.")) continue;
    lines.number(series.instance.empty() ? series.name : series.name + "/" + series.instance, *reading.value);
  }
  lines.close();
}

class JsonFormat final : public RecordFormat {
 public:
  explicit JsonFormat(RecordOptions options) : options_(options) {}

  std::string record(const GpuState& state) override {
    Lines lines;
    lines.open("period");
    lines.number("duration", to_milliseconds(state.period));
    lines.words("unit", "ms");
    lines.close();
    add_groups(lines, counter_fields(state, options_.physical_engines), state);
    std::vector<RecordField> engines = engine_fields(state, options_.physical_engines);
    std::erase_if(engines, [&](const RecordField& field) { return !field.value(state); });
    if (!engines.empty()) {
      lines.open("engines");
      add_groups(lines, engines, state);
      lines.close();
    }
    if (state.has_clients) {
      lines.open("clients");
      for (const Client& client : make_client_table(state.clients, {}).rows)
        add_client(lines, client, options_);
      lines.close();
    }
    add_extras(lines, state);
    lines.close();
    return (std::exchange(begun_, true) ? ",\n" : "[\n") + lines.out;
  }

  std::string finish() override { return begun_ ? "\n]\n" : "[\n]\n"; }

 private:
  RecordOptions options_;
  bool begun_ = false;
};

}  // namespace

std::vector<Client::Memory> system_and_local(const std::vector<Client::Memory>& regions) {
  std::vector<Client::Memory> sums{{"system"}, {"local"}};
  std::array<bool, 2> present{};
  for (const Client::Memory& memory : regions) {
    const bool local =
        memory.region.find("vram") != std::string::npos || memory.region.find("local") != std::string::npos;
    present[local] = true;
    for (const auto& [key, field] : memory_keys) {
      if (memory.*field) sums[local].*field = (sums[local].*field).value_or(0) + *(memory.*field);
    }
  }
  if (!present[1]) sums.pop_back();
  if (!present[0]) sums.erase(sums.begin());
  return sums;
}

std::unique_ptr<RecordFormat> json_format(RecordOptions options) {
  return std::make_unique<JsonFormat>(options);
}

}  // namespace ringside::tools
