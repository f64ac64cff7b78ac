#pragma once

#include <map>

#include "sampler/sensors/hub.hpp"

// What `top`, `stats` and `doctor` share: the latest of everything that a machine's sensors tell.
namespace ringside::tools {

// One GPU and its machine at one moment.
struct GpuState {
  Gpu gpu;
  Nanos period = 0;
  std::vector<Reading> readings;  // the GPU's and the system's, by name and instance
  ClientList clients;
  bool has_clients = false;  // whether any source lists them

  const Reading* find(const Metric& metric, std::string_view instance = {}) const;
  std::optional<double> value(const Metric& metric, std::string_view instance = {}) const;
  // Those with a series, whether or not it has a value. With `physical`, members stand in for their class.
  std::vector<std::string> engines(bool physical) const;
};

class Monitor {
 public:
  // Takes a first reading, against which the next gives rates. With no `gpu_ids` it reads every GPU.
  Monitor(std::shared_ptr<Host> host, std::vector<std::string> gpu_ids, bool physical_engines = false);

  // Returns what is new. It waits for no sensor for longer than `patience`.
  const Batch& refresh(Nanos patience = 250 * millisecond);

  const Batch& latest_batch() const { return batch_; }
  Nanos time() const { return time_; }  // of the latest reading, by the host's clock
  std::vector<GpuState> gpus() const;
  GpuState state_of(const Gpu& gpu) const;  // with an empty Gpu, the system's readings alone
  std::vector<SensorStatus> sensors() const { return hub_.status(); }

 private:
  std::shared_ptr<Host> host_;
  SensorHub hub_;
  Batch batch_;
  std::map<std::string, Reading> readings_;
  std::optional<ClientList> clients_;
  Nanos time_ = 0, period_ = 0;
};

inline constexpr const char* root_help =
    "Read another machine's sys/ and proc/, or a bundle, from this folder";
inline constexpr const char* no_gpu_message =
    "no GPU found: nothing in /sys/class/drm has a driver. Load one, or in a container pass /dev/dri in.";

// The machine's GPUs. Throws if there is none.
std::vector<Gpu> require_gpus(const Host& host);
std::string list_gpus(const std::vector<Gpu>& gpus);

// "9.1 GiB", "2410 MHz", "97%".
std::string with_unit(double value, std::string_view unit);

}  // namespace ringside::tools
