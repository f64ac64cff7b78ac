#include <unistd.h>

#include <algorithm>

#include "sampler/base/text.hpp"
#include "sampler/sensors/client_rates.hpp"
#include "sampler/sensors/file_sensors.hpp"
#include "sampler/sensors/processes.hpp"

namespace ringside {
namespace {

// Drivers that are known to print no usage. Any other is given the chance.
bool lacks_fdinfo(std::string_view driver) {
  return driver == "nvidia" || driver == "nouveau" || driver == "radeon" || driver == "lima";
}

// Intel's drivers list their engines, so those can be shown before any client comes.
std::vector<std::string> listed_engines(const Host& host, const Gpu& gpu) {
  std::vector<std::string> names = host.list(gpu.card_path + "/engine");
  for (const std::string& gt : host.numbered(gpu.device_path + "/tile0", "gt")) {
    for (std::string& name : host.list(text("{}/tile0/{}/engines", gpu.device_path, gt)))
      names.push_back(std::move(name));
  }
  for (std::string& name : names)
    name = printable(common_engine_name(name.substr(0, name.find_first_of("0123456789"))));
  return names;
}

class GpuClients final : public Source {
 public:
  GpuClients(const SourceSetup& setup, std::shared_ptr<DrmFileFinder> finder)
      : host_(setup.host),
        gpu_(*setup.gpu),
        audience_(setup.audience),
        finder_(std::move(finder)),
        scope_(is_confined(host_) ? Scope::game : Scope::gpu),
        own_pid_(host_.is_this_machine() && !audience_.in_game ? getpid() : 0),
        busy_(make_series(metrics::gpu_busy, scope_, "fdinfo", gpu_.id)),
        idle_is_known_(host_.is_this_machine() && geteuid() == 0 && scope_ == Scope::gpu) {
    if (gpu_.driver != "i915" && gpu_.driver != "xe") return;
    for (const std::string& name : listed_engines(host_, gpu_)) add_engine(name);
  }

  void sample(Nanos time, Batch& out) override {
    if (auto files = finder_->find(host_); files != files_) adopt(std::move(files));
    ClientList list{.time = time, .scope = scope_};
    ++round_;
    has_counters_ = false;
    for (Holder& holder : holders_) read(holder, list);
    std::erase_if(holders_, [](const Holder& holder) { return holder.foreign; });
    std::erase_if(clients_, [this](const auto& entry) { return entry.second.round != round_; });
    // amdgpu counts a job's wait on the ring as busy time, so its clients add up to more than the load.
    if (gpu_.driver != "amdgpu") add_sums(list, out);
    out.client_lists.push_back(std::move(list));
  }

 private:
  // One descriptor. Several may be the same client.
  struct Holder {
    DrmFile file;
    std::string name;
    bool is_game = false;
    std::optional<std::uint64_t> client;
    bool foreign = false;  // closed, or not on this GPU
  };
  struct Tracked {
    ClientRates rates;
    std::uint64_t round = 0;
  };

  // A copy of sysfs may lack the render nodes. Then only a descriptor's own text says whose it is.
  bool may_be_ours(const std::string& node) const {
    return is_our_node(node) || !host_.exists("/sys/class/drm/" + node);
  }
  bool is_our_node(const std::string& node) const {
    return std::find(gpu_.nodes.begin(), gpu_.nodes.end(), node) != gpu_.nodes.end();
  }

  void adopt(DrmFileFinder::Files files) {
    std::map<std::pair<std::int32_t, std::int32_t>, Holder> before;
    for (Holder& holder : holders_) before[{holder.file.pid, holder.file.descriptor}] = std::move(holder);
    holders_.clear();
    for (const DrmFile& file : *files) {
      const auto old = before.find({file.pid, file.descriptor});
      if (old != before.end() && old->second.file.scan == file.scan) {
        holders_.push_back(std::move(old->second));
      } else if (file.pid != own_pid_ && may_be_ours(file.node)) {
        // Whatever shares a game's container is the game's own.
        const bool is_game = (audience_.in_game && scope_ == Scope::game) ||
                             is_or_descends_from(host_, file.pid, audience_.game_pid);
        holders_.push_back({file, process_name(host_, file.pid), is_game});
      }
    }
    // The first holder of a shared client gets it. Older processes mostly just opened it or passed it on.
    std::sort(holders_.begin(), holders_.end(), [](const Holder& left, const Holder& right) {
      return std::tie(left.is_game, left.file.pid, right.file.descriptor) >
             std::tie(right.is_game, right.file.pid, left.file.descriptor);
    });
    files_ = std::move(files);
  }

  bool counted(std::uint64_t id) const {
    const auto client = clients_.find(id);
    return client != clients_.end() && client->second.round == round_;
  }

  void read(Holder& holder, ClientList& list) {
    if (holder.client && counted(*holder.client)) return;
    const DrmFile& file = holder.file;
    auto info = parse_fdinfo(host_.read(text("/proc/{}/fdinfo/{}", file.pid, file.descriptor)).content);
    holder.foreign =
        !info || (!info->pci_address.empty() ? info->pci_address != gpu_.pci_address
                                             : !is_our_node(file.node) && info->driver != gpu_.driver);
    if (holder.foreign) return;
    const std::uint64_t id = info->client_id.value_or(static_cast<std::uint64_t>(file.pid) << 32 |
                                                      static_cast<std::uint64_t>(file.descriptor));
    // Another client behind the same numbers may belong to another process with the same PID.
    if (holder.client && holder.client != id) holder.name = process_name(host_, file.pid);
    holder.client = id;
    if (counted(id)) return;
    for (const Fdinfo::Engine& engine : info->engines) has_counters_ |= engine.nanoseconds || engine.cycles;
    Tracked& tracked = clients_[id];
    tracked.round = round_;
    list.clients.push_back({.device = gpu_.id,
                            .id = id,
                            .pid = file.pid,
                            .name = holder.name,
                            .is_game = holder.is_game,
                            .engines = tracked.rates.update(*info, host_.now()),
                            .memory = std::move(info->memory)});
    // amdgpu lists regions that hardly any client uses.
    std::erase_if(list.clients.back().memory, [](const Client::Memory& memory) {
      return memory.total.value_or(0) == 0 && memory.resident.value_or(0) == 0 &&
             (memory.region == "gds" || memory.region == "gws" || memory.region == "oa" ||
              memory.region == "doorbell" || memory.region == "mmioremap");
    });
  }

  void add_engine(const std::string& name) {
    SeriesRef& series = engines_[name];
    if (!series) series = make_series(metrics::engine_busy, scope_, "fdinfo", gpu_.id, name);
  }

  void add_sums(const ClientList& list, Batch& out) {
    std::map<std::string_view, std::optional<double>> sums;
    for (const Client& client : list.clients) {
      for (const Client::Engine& engine : client.engines) {
        add_engine(engine.name);
        idle_is_known_ = true;
        auto& sum = sums[engine.name];
        if (engine.busy_percent) sum = std::min(sum.value_or(0) + *engine.busy_percent, 100.0);
      }
    }
    const bool needs_profiling = gpu_.driver == "panfrost" || gpu_.driver == "panthor";
    const char* reason = has_counters_          ? needs_second_reading
                         : list.clients.empty() ? "no process that this user may look into has the GPU open"
                         : needs_profiling      ? "switch on the GPU's profiling file in sysfs"
                                                : "the driver gives no engine times";
    std::optional<double> busiest;
    for (const auto& [name, series] : engines_) {
      const auto found = sums.find(name);
      const std::optional<double> sum = found != sums.end()                      ? found->second
                                        : list.clients.empty() && idle_is_known_ ? std::optional(0.0)
                                                                                 : std::nullopt;
      out.readings.push_back({series, list.time, sum, sum ? "" : reason});
      busiest = std::max(busiest, sum);
    }
    out.readings.push_back({busy_, list.time, busiest, busiest ? "" : reason});
  }

  const Host& host_;
  const Gpu gpu_;
  const Audience audience_;
  const std::shared_ptr<DrmFileFinder> finder_;
  const Scope scope_;
  const std::int32_t own_pid_;  // a tool's own queries make it a client
  const SeriesRef busy_;
  bool idle_is_known_;         // seeing no client means something only to one who can see them
  bool has_counters_ = false;  // in this round
  DrmFileFinder::Files files_;
  std::vector<Holder> holders_;
  std::map<std::uint64_t, Tracked> clients_;
  std::map<std::string, SeriesRef> engines_;
  std::uint64_t round_ = 0;
};

}  // namespace

SourceKind fdinfo_source() {
  return {
      .name = "fdinfo",
      .description = "Each client's engine time and memory, and their sum as the load of the busiest engine.",
      .needs = "a driver that reports DRM usage: amdgpu, i915, xe, msm, panfrost, panthor or v3d",
      .rank = Rank::estimate,
      .metrics = {metrics::gpu_busy, metrics::engine_busy},
      .open = [finder = std::make_shared<DrmFileFinder>()](SourceSetup& setup) {
        if (lacks_fdinfo(setup.gpu->driver)) return;
        // xe locks every buffer of a client to describe it.
        const bool costly = setup.gpu->driver == "xe" && setup.audience.in_game;
        setup.add("clients", SensorDemand::summary, std::make_shared<GpuClients>(setup, finder),
                  costly ? second : 0);
      }};
}

}  // namespace ringside
