#include "tools/monitor/monitor.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "sampler/base/text.hpp"
#include "sampler/client_table.hpp"
#include "tools/counters/direct_source.hpp"

namespace ringside::tools {
namespace {

// Longer than any sensor rests, so that only a series that has ended is forgotten.
constexpr Nanos oldest_reading = 60 * second;

HubOptions options_for(std::shared_ptr<Host> host, std::vector<std::string> ids, bool physical_engines) {
  HubOptions options{
      .host = std::move(host), .period = 0, .audience = {.physical_engines = physical_engines}};
  options.kinds.push_back(counters::direct_source());
  if (ids.empty()) return options;
  options.wanted = [wanted = std::move(ids)](const Gpu& gpu, const std::vector<Gpu>& all) {
    return std::any_of(wanted.begin(), wanted.end(),
                       [&](const std::string& id) { return is_named(gpu, id, all); });
  };
  return options;
}

}  // namespace

const Reading* GpuState::find(const Metric& metric, std::string_view instance) const {
  for (const Reading& reading : readings) {
    if (reading.series->is(metric) && reading.series->instance == instance) return &reading;
  }
  return nullptr;
}

std::optional<double> GpuState::value(const Metric& metric, std::string_view instance) const {
  const Reading* reading = find(metric, instance);
  return reading != nullptr ? reading->value : std::nullopt;
}

std::vector<std::string> GpuState::engines(bool physical) const {
  std::vector<std::string> names;
  for (const Reading& reading : readings) {
    const Series& series = *reading.series;
    if (series.name.starts_with("engine.") && !series.instance.empty()) names.push_back(series.instance);
  }
  std::sort(names.begin(), names.end(), engine_before);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  // A class comes just before its members.
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    const bool has_class = !shown.empty() && name.starts_with(shown.back() + "/");
    if (has_class && physical) shown.pop_back();
    if (!has_class || physical) shown.push_back(name);
  }
  return shown;
}

Monitor::Monitor(std::shared_ptr<Host> host, std::vector<std::string> gpu_ids, bool physical_engines)
    : host_(std::move(host)), hub_(options_for(host_, std::move(gpu_ids), physical_engines)) {
  hub_.set_demand(SensorDemand::everything);
  refresh();
}

const Batch& Monitor::refresh(Nanos patience) {
  batch_ = {};
  const Nanos began = host_->now();
  // A replay must not depend on how busy this machine is.
  hub_.refresh(batch_, host_->bundle_steps() > 0 ? 30 * second : patience);
  batch_.time = now();
  const Nanos time = host_->bundle_steps() > 0 ? host_->now() : began;
  period_ = std::max<Nanos>(time - std::exchange(time_, time), 0);
  for (const Reading& reading : batch_.readings) readings_[subject_key(*reading.series)] = reading;
  std::erase_if(readings_, [this](const auto& entry) {
    return entry.second.value ? batch_.time - entry.second.time > oldest_reading
                              : entry.second.reason.empty();
  });
  if (!batch_.client_lists.empty()) clients_ = batch_.client_lists.back();
  return batch_;
}

GpuState Monitor::state_of(const Gpu& gpu) const {
  GpuState state{.gpu = gpu, .period = period_, .has_clients = clients_.has_value()};
  for (const auto& entry : readings_) {
    const std::string& device = entry.second.series->device;
    if (device.empty() || device == gpu.id) state.readings.push_back(entry.second);
  }
  if (clients_) state.clients = *clients_;
  std::erase_if(state.clients.clients, [&](const Client& client) { return client.device != gpu.id; });
  if (state.value(metrics::gpu_suspended) == 1) state.has_clients = false;
  return state;
}

std::vector<GpuState> Monitor::gpus() const {
  std::vector<GpuState> states;
  for (const Gpu& gpu : hub_.gpus()) states.push_back(state_of(gpu));
  return states;
}

std::vector<Gpu> require_gpus(const Host& host) {
  std::vector<Gpu> gpus = find_gpus(host);
  if (gpus.empty()) throw std::runtime_error(no_gpu_message);
  return gpus;
}

std::string list_gpus(const std::vector<Gpu>& gpus) {
  std::string lines;
  for (std::size_t index = 0; index < gpus.size(); ++index) {
    const Gpu& gpu = gpus[index];
    lines += text("{}  {}  {}  {}", index, gpu.id, gpu.name, gpu.driver);
    for (const std::string& node : gpu.nodes) lines += "  " + node;
    lines += '\n';
  }
  return lines;
}

std::string with_unit(double value, std::string_view unit) {
  if (unit.starts_with('B')) {
    const char* prefix = "KMGT";
    for (value /= 1024; std::abs(value) >= 999.5 && prefix[1] != 0; value /= 1024) ++prefix;
    return text("{:.{}f} {}i{}", value, std::abs(value) < 99.95 && *prefix != 'K' ? 1 : 0, *prefix, unit);
  }
  const int decimals = unit == "W" || unit == "J" ? 1 : unit.empty() && value != std::floor(value) ? 2 : 0;
  return text("{:.{}f}{}{}", value, decimals, unit.empty() || unit == "%" || unit == "/s" ? "" : " ", unit);
}

}  // namespace ringside::tools
