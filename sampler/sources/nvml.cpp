#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "sampler/base/text.hpp"
#include "sampler/sensors/file_sensors.hpp"
#include "sampler/sensors/nvml_api.hpp"
#include "sampler/sensors/processes.hpp"

namespace ringside {
namespace {

using namespace metrics;
using nvml::Result;
constexpr SensorDemand summary = SensorDemand::summary, everything = SensorDemand::everything;

constexpr Metric gpu_fan_duty{"gpu.fan_duty", "Fan", "%",
                              "Speed that the GPU's fan is set to, of its highest."};

std::string explain(Result result) {
  switch (result) {
    case nvml::not_supported:
      return "not reported by this GPU";
    case nvml::no_permission:
      return "permission denied";
    case nvml::not_found:
      return "NVML does not know this GPU";
    case nvml::driver_not_loaded:
      return "NVIDIA's kernel driver is not loaded";
    case nvml::function_not_found:
      return "needs a newer NVIDIA driver";
    case nvml::gpu_lost:
      return "the GPU has gone";
    case nvml::version_mismatch:
      return "NVIDIA's driver was updated: restart the machine";
    default:
      return text("NVML error {}", static_cast<int>(result));
  }
}

// The library, started for one GPU. It is never unloaded, since it has threads of its own.
struct Session : nvml::Api {
  explicit Session(const Gpu& gpu) {
    void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr)
      throw std::runtime_error("libnvidia-ml.so.1 is not installed for this architecture");
#define RINGSIDE_NVML_LOAD(name, ...) \
  (name).address = reinterpret_cast<decltype(this->name.address)>(dlsym(library, "nvml" #name));
    RINGSIDE_NVML_FUNCTIONS(RINGSIDE_NVML_LOAD)
#undef RINGSIDE_NVML_LOAD
    if (const Result result = Init_v2()) throw std::runtime_error(explain(result));
    if (const Result result = DeviceGetHandleByPciBusId_v2(gpu.pci_address.c_str(), &device)) {
      Shutdown();
      throw std::runtime_error(explain(result));
    }
  }
  ~Session() { Shutdown(); }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  nvml::Device device = nullptr;
};
using SharedSession = std::shared_ptr<const Session>;

class Queries {
 public:
  using Values = std::array<double, 3>;
  using Query = std::function<Result(const Session&, Values&)>;

  Queries(SourceSetup& setup, SharedSession session) : setup_(setup), session_(std::move(session)) {}

  // The query fills one value for each series. What the GPU does not support is asked only once.
  void add(SensorDemand demand, const std::vector<SeriesRef>& series, const Query& query) {
    const auto read = [session = session_, series, query, result = nvml::success](Nanos time,
                                                                                  Batch& out) mutable {
      if (result == nvml::not_supported || result == nvml::function_not_found) return;
      Values values{};
      result = query(*session, values);
      for (std::size_t i = 0; i < series.size(); ++i) {
        out.readings.push_back(result == nvml::success ? Reading{series[i], time, values[i]}
                                                       : Reading{series[i], time, {}, explain(result)});
      }
    };
    setup_.sensors.push_back({series.front()->name, demand, 0, read});
  }

  // For a function of the device, any selectors, and one result.
  template <typename Number = unsigned, typename Function, typename... Selectors>
  void add_one(SensorDemand demand, const Metric& metric, double scale, Function nvml::Api::*function,
               Selectors... selectors) {
    add(demand, {setup_.series(metric)}, [=](const Session& session, Values& values) {
      Number number = 0;
      const Result result = (session.*function)(session.device, selectors..., &number);
      values[0] = static_cast<double>(number) * scale;
      return result;
    });
  }

  void add_engine(const char* name, nvml::Function<nvml::Device, unsigned*, unsigned*> nvml::Api::*function) {
    add(summary, {setup_.series(engine_busy, name)}, [function](const Session& session, Values& values) {
      unsigned percent = 0, period = 0;
      const Result result = (session.*function)(session.device, &percent, &period);
      values[0] = percent;
      return result;
    });
  }

 private:
  SourceSetup& setup_;
  SharedSession session_;
};

Result query_load(const Session& session, Queries::Values& values) {
  nvml::Utilization load{};
  const Result result = session.DeviceGetUtilizationRates(session.device, &load);
  values = {1.0 * load.gpu, 1.0 * load.gpu, 1.0 * load.memory};
  return result;
}

// The older call counts the driver's reserved memory as used.
Result query_memory(const Session& session, Queries::Values& values) {
  nvml::MemoryV2 memory{};
  nvml::Memory older{};
  Result result = session.DeviceGetMemoryInfo_v2(session.device, &memory);
  if (result == nvml::function_not_found) result = session.DeviceGetMemoryInfo(session.device, &older);
  values = {static_cast<double>(memory.used + older.used), static_cast<double>(memory.total + older.total)};
  return result;
}

Result query_limits(const Session& session, Queries::Values& values) {
  unsigned long long bits = 0;
  Result result = session.DeviceGetCurrentClocksEventReasons(session.device, &bits);
  if (result == nvml::function_not_found)
    result = session.DeviceGetCurrentClocksThrottleReasons(session.device, &bits);
  const auto any = [bits](std::uint64_t reasons) { return (bits & reasons) != 0 ? 1.0 : 0.0; };
  values = {any(nvml::power_reasons), any(nvml::thermal_reasons), any(nvml::hardware_slowdown)};
  return result;
}

class Processes final : public Source {
 public:
  Processes(const SourceSetup& setup, SharedSession session)
      : host_(setup.host),
        device_(setup.gpu->id),
        game_pid_(setup.audience.game_pid),
        session_(std::move(session)) {}

  void sample(Nanos time, Batch& out) override {
    std::map<unsigned, Client> clients;
    const bool listed = add_memory(session_->DeviceGetGraphicsRunningProcesses_v3, clients);
    if (!add_memory(session_->DeviceGetComputeRunningProcesses_v3, clients) && !listed) return;
    add_load(clients);
    std::erase_if(runtimes_, [&](const auto& entry) { return !clients.contains(entry.first); });
    ClientList& list = out.client_lists.emplace_back(ClientList{.time = time});
    for (auto& [pid, client] : clients) {
      client.device = device_;
      client.id = pid;
      client.pid = static_cast<std::int32_t>(pid);
      client.name = process_name(host_, client.pid);
      client.is_game = is_or_descends_from(host_, client.pid, game_pid_);
      list.clients.push_back(std::move(client));
    }
  }

 private:
  static constexpr std::array<const char*, 3> engine_names{"render", "video", "video-encode"};

  // Asks again with more room if need be.
  template <typename Entry, typename Call>
  static Result fill(std::vector<Entry>& entries, Call call) {
    unsigned count = 128;
    entries.resize(count);
    Result result = call(entries.data(), &count);
    if (result == nvml::insufficient_size) {
      entries.resize(count = std::min(count, 1U << 16) + 64);
      result = call(entries.data(), &count);
    }
    entries.resize(result == nvml::success ? std::min<std::size_t>(count, entries.size()) : 0);
    return result;
  }

  bool add_memory(const nvml::Function<nvml::Device, unsigned*, nvml::ProcessMemory*>& list,
                  std::map<unsigned, Client>& clients) const {
    std::vector<nvml::ProcessMemory> processes;
    const Result result = fill(
        processes, [&](auto* entries, unsigned* count) { return list(session_->device, count, entries); });
    for (const nvml::ProcessMemory& process : processes) {
      Client& client = clients[process.pid];
      if (process.bytes != ~0ULL) client.memory = {{.region = "vram", .resident = process.bytes}};
    }
    return result == nvml::success;
  }

  // Only processes that did something have samples, and one may have several.
  void add_load(std::map<unsigned, Client>& clients) {
    std::vector<nvml::ProcessSample> samples;
    const Result result = fill(samples, [&](auto* entries, unsigned* count) {
      return session_->DeviceGetProcessUtilization(session_->device, entries, count, newest_sample_);
    });
    if (result != nvml::success && result != nvml::not_found) return;
    const Nanos time = host_.now(), since = std::exchange(last_time_, time);
    std::map<unsigned, std::array<double, 4>> sums;  // each engine's, then their number
    for (const nvml::ProcessSample& sample : samples) {
      newest_sample_ = std::max(newest_sample_, sample.microseconds);
      auto& sum = sums[sample.pid];
      sum = {sum[0] + sample.shaders, sum[1] + sample.decoder, sum[2] + sample.encoder, sum[3] + 1};
    }
    for (auto& [pid, client] : clients) {
      for (std::size_t i = 0; i < engine_names.size(); ++i) {
        const double percent = std::min(sums[pid][i] / std::max(sums[pid][3], 1.0), 100.0);
        if (known(since))
          runtimes_[pid][i] += static_cast<Nanos>(static_cast<double>(time - since) * percent / 100);
        client.engines.push_back({engine_names[i], percent, runtimes_[pid][i]});
      }
    }
  }

  const Host& host_;
  const std::string device_;
  const std::int32_t game_pid_;
  const SharedSession session_;
  std::map<unsigned, std::array<Nanos, 3>> runtimes_;  // since the process was first seen
  unsigned long long newest_sample_ = 0;
  Nanos last_time_ = unknown_time;
};

void add_energy_counter(SourceSetup& setup, const SharedSession& session) {
  const auto read = [&host = setup.host, session, meter = EnergyMeter(setup.series(gpu_energy), nullptr)](
                        Nanos time, Batch& out) mutable {
    unsigned long long millijoules = 0;
    const Result result = session->DeviceGetTotalEnergyConsumption(session->device, &millijoules);
    meter.add(result == nvml::success ? Reading{meter.energy(), time, static_cast<double>(millijoules) / 1000}
                                      : Reading{meter.energy(), time, {}, explain(result)},
              host.now(), out);
  };
  setup.sensors.push_back({.name = "gpu.energy", .sample = read});
}

void open(SourceSetup& setup) {
  using nvml::Api;
  if (setup.host.bundle_steps() > 0) throw std::runtime_error("a bundle cannot replay NVML");
  const auto session = std::make_shared<const Session>(*setup.gpu);
  Queries queries(setup, session);
  queries.add(summary,
              {setup.series(gpu_busy), setup.series(engine_busy, "render"), setup.series(gpu_memory_busy)},
              query_load);
  queries.add_engine("video", &Api::DeviceGetDecoderUtilization);
  queries.add_engine("video-encode", &Api::DeviceGetEncoderUtilization);
  queries.add_engine("jpeg", &Api::DeviceGetJpgUtilization);
  queries.add(summary, {setup.series(gpu_memory_used), setup.series(gpu_memory_total)}, query_memory);
  queries.add(summary,
              {setup.series(gpu_throttled, "power"), setup.series(gpu_throttled, "thermal"),
               setup.series(gpu_throttled, "hardware")},
              query_limits);
  queries.add_one(summary, gpu_clock, 1, &Api::DeviceGetClockInfo, nvml::graphics_clock);
  queries.add_one(summary, gpu_power, 1e-3, &Api::DeviceGetPowerUsage);
  queries.add_one(summary, gpu_temperature, 1, &Api::DeviceGetTemperature, nvml::core_temperature);
  queries.add_one(everything, gpu_memory_clock, 1, &Api::DeviceGetClockInfo, nvml::memory_clock);
  queries.add_one(everything, gpu_power_limit, 1e-3, &Api::DeviceGetEnforcedPowerLimit);
  queries.add_one(everything, gpu_fan_duty, 1, &Api::DeviceGetFanSpeed);
  queries.add_one<unsigned long long>(everything, ecc_corrected, 1, &Api::DeviceGetTotalEccErrors,
                                      nvml::corrected_errors, nvml::since_driver_load);
  queries.add_one<unsigned long long>(everything, ecc_uncorrected, 1, &Api::DeviceGetTotalEccErrors,
                                      nvml::uncorrected_errors, nvml::since_driver_load);
  add_energy_counter(setup, session);

  // These hold the driver's global lock for milliseconds, and a game waits for it too.
  if (!setup.audience.allows_slow_sensors()) {
    setup.add_absent(pcie_received, slow_sensors_are_off);
    setup.add_absent(pcie_sent, slow_sensors_are_off);
    return;
  }
  queries.add_one(everything, pcie_received, 1024, &Api::DeviceGetPcieThroughput, nvml::pcie_received);
  queries.add_one(everything, pcie_sent, 1024, &Api::DeviceGetPcieThroughput, nvml::pcie_sent);
  setup.add("processes", summary, std::make_shared<Processes>(setup, session));
}

}  // namespace

SourceKind nvml_source() {
  return {
      .name = "nvml",
      .description = "NVIDIA's management library, loaded when there is such a GPU.",
      .needs = "NVIDIA's own driver with libnvidia-ml.so.1",
      .drivers = {"nvidia"},
      .metrics = {gpu_busy, engine_busy, gpu_memory_busy, gpu_memory_used, gpu_memory_total, gpu_throttled,
                  gpu_clock, gpu_memory_clock, gpu_power, gpu_power_limit, gpu_energy, gpu_temperature,
                  gpu_fan_duty, ecc_corrected, ecc_uncorrected, pcie_received, pcie_sent},
      .open = open};
}

}  // namespace ringside
