#include "sampler/sensors/hub.hpp"

#include <algorithm>

namespace ringside {

// Keeps the scheduler's jobs in step with the machine's GPUs.
class SensorHub::Devices : public std::enable_shared_from_this<Devices> {
 public:
  Devices(HubOptions options, Scheduler& scheduler) : options_(std::move(options)), scheduler_(scheduler) {}

  std::vector<Gpu> gpus() const {
    const std::lock_guard lock(mutex_);
    return gpus_;
  }

  void discover() {
    Host& host = *options_.host;
    const bool rewound = host.next_step();
    const bool woken = woken_.exchange(false);
    // A game keeps its GPU. Others look for new ones, which is cheap while the nodes stay the same.
    if (!rewound && !woken && machine_) {
      if (options_.audience.in_game && !groups_.empty()) return;
      if (host.now() < next_look_) return;
    }
    next_look_ = host.now() + (options_.audience.in_game ? 10 * second : second);
    std::vector<std::string> nodes = host.list("/sys/class/drm");
    if (!rewound && !woken && machine_ && nodes == nodes_) return;
    nodes_ = std::move(nodes);

    const std::vector<Gpu> all = find_gpus(host);
    std::vector<Gpu> wanted;
    for (const Gpu& gpu : all) {
      if (!options_.wanted || options_.wanted(gpu, all)) wanted.push_back(gpu);
    }
    update(wanted, rewound);
  }

 private:
  using Group = std::shared_ptr<Scheduler::Group>;

  static bool holds(const std::vector<Gpu>& gpus, const Gpu& gpu) {
    return std::any_of(gpus.begin(), gpus.end(),
                       [&](const Gpu& other) { return other.id == gpu.id && other.nodes == gpu.nodes; });
  }

  void update(const std::vector<Gpu>& found, bool reopen_all) {
    const std::vector<Gpu> before = gpus();
    {
      const std::lock_guard lock(mutex_);
      gpus_ = found;
    }
    bool changed = reopen_all || !machine_;
    for (const Gpu& gpu : before) {
      if (holds(found, gpu) && !reopen_all) continue;
      groups_.extract(gpu.id).mapped()->removed = true;
      changed = true;
    }
    for (const Gpu& gpu : found) {
      if (groups_.contains(gpu.id)) continue;
      attach(gpu);
      changed = true;
    }
    if (!changed) return;
    if (machine_) machine_->removed = true;
    machine_ = std::make_shared<Scheduler::Group>();
    for (const SourceKind& kind : options_.kinds) {
      if (kind.attachment == Attachment::machine) open_later(kind, machine_);
    }
  }

  void attach(const Gpu& gpu) {
    const Group group = groups_[gpu.id] = std::make_shared<Scheduler::Group>();
    group->device = gpu.id;
    group->suspended = is_suspended(*options_.host, gpu);
    const auto read_state = [self = shared_from_this(), group, gpu, kept = std::make_shared<Descriptor>(),
                             series = make_series(metrics::gpu_suspended, Scope::gpu, "sysfs", gpu.id)](
                                Nanos time, Batch& out) {
      const bool suspended = is_suspended(*self->options_.host, gpu, kept.get());
      // Its description could not be read while it slept.
      if (group->suspended.exchange(suspended) && !suspended) self->woken_ = true;
      out.readings.push_back({series, time, suspended ? 1.0 : 0.0});
    };
    scheduler_.add({.sensor = {"runtime_status", SensorDemand::summary, 0, read_state},
                    .source = "sysfs",
                    .group = group,
                    .while_suspended = true});
    for (const SourceKind& kind : options_.kinds) {
      if (kind.serves(gpu)) open_later(kind, group);
    }
  }

  // Opening can block as reading can, so it is a job too.
  void open_later(const SourceKind& kind, const Group& group) {
    const auto open = [self = shared_from_this(), &kind, group](Nanos time, Batch& out) {
      const std::vector<Gpu> gpus = self->gpus();
      SourceSetup setup{.host = *self->options_.host,
                        .audience = self->options_.audience,
                        .gpus = gpus,
                        .source = kind.name};
      for (const Gpu& gpu : gpus) {
        if (gpu.id == group->device) setup.gpu = &gpu;
      }
      if (kind.attachment == Attachment::gpu && setup.gpu == nullptr) return;
      kind.open(setup);
      for (Sensor& sensor : setup.sensors)
        self->scheduler_.add({std::move(sensor), kind.name, kind.rank, group});
      out.readings = std::move(setup.absent);
      for (Reading& reading : out.readings) reading.time = time;
    };
    scheduler_.add({{"open", SensorDemand::summary, 0, open}, kind.name, kind.rank, group, true});
  }

  const HubOptions options_;
  Scheduler& scheduler_;  // alive whenever a job runs
  mutable std::mutex mutex_;
  std::vector<Gpu> gpus_;
  std::atomic<bool> woken_{false};

  // Used by discover() alone.
  std::map<std::string, Group> groups_;
  Group machine_;
  std::vector<std::string> nodes_;
  Nanos next_look_ = 0;
};

SensorHub::SensorHub(HubOptions options) {
  if (!options.host) options.host = std::make_shared<Host>();
  scheduler_ = std::make_shared<Scheduler>(options.period, options.host);
  devices_ = std::make_shared<Devices>(std::move(options), *scheduler_);
  scheduler_->add({.sensor = {"devices", SensorDemand::summary, 0,
                              [devices = devices_](Nanos, Batch&) { devices->discover(); }},
                   .source = "sysfs",
                   .group = std::make_shared<Scheduler::Group>()});
}

SensorHub::~SensorHub() {
  devices_.reset();
  scheduler_->stop();
}

void SensorHub::set_demand(SensorDemand demand) { scheduler_->set_demand(demand); }
void SensorHub::collect(Batch& out) { scheduler_->collect(out); }
void SensorHub::refresh(Batch& out, Nanos patience) { scheduler_->refresh(patience, out); }
std::vector<Gpu> SensorHub::gpus() const { return devices_->gpus(); }
std::vector<SensorStatus> SensorHub::status() const { return scheduler_->status(); }

}  // namespace ringside
