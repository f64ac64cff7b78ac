#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sampler/common_metrics.hpp"
#include "sampler/sensors/gpu.hpp"
#include "sampler/source.hpp"

namespace ringside {

namespace feed {
class RangeInbox;
}

// The unit that the hub times, backs off and isolates. Make one for each read that could block by itself.
struct Sensor {
  std::string name;                                // "power1_average"
  SensorDemand demand = SensorDemand::everything;  // the lowest at which it is read
  Nanos shortest_period = 0;
  // Called on one thread at a time. `time` stamps the readings; take rates against Host::now().
  std::function<void(Nanos time, Batch& out)> sample;
};

// Who is asking.
struct Audience {
  bool in_game = false;       // the sensors run inside the game's process
  std::int32_t game_pid = 0;  // it and its descendants are the game; 0 for none
  SensorOptions options;
  bool physical_engines = false;             // each member of a class, where a source can tell them apart
  std::shared_ptr<feed::RangeInbox> ranges;  // the game's frames and marks, if it reads OA counters

  // Reads that hold a driver's lock for long are made for a game only when the player asks.
  bool allows_slow_sensors() const { return game_pid == 0 || options.slow_sensors; }
};

// What a kind of source is given when it opens, and where it puts its sensors. They may keep references to
// the host, but must copy the rest.
struct SourceSetup {
  const Host& host;
  const Audience& audience;
  const std::vector<Gpu>& gpus;  // those being read: in a game, its own or none
  const Gpu* gpu = nullptr;      // null for Attachment::machine
  std::string source;            // the kind's name
  std::vector<Sensor> sensors;

  // Of the GPU, or of the system if there is none.
  SeriesRef series(const Metric& metric, std::string instance = {}) const;
  void add(std::string name, SensorDemand demand, std::shared_ptr<Source> sampled, Nanos shortest_period = 0);
  // Says once why a metric has no value.
  void add_absent(const Metric& metric, const std::string& reason, std::string instance = {});

  std::vector<Reading> absent;
};

// When sources give the same metric of the same thing, or the clients of the same GPU, a value beats none,
// the whole GPU beats this game only, and then the higher rank wins.
enum class Rank {
  estimate,  // summed over clients
  fallback,
  driver,
  traced,
  counter,  // a PMU
  relayed,  // by the service or `ringside run`, which see more and have already chosen among their sources
};

enum class Attachment {
  gpu,      // opened for each GPU, and neither opened nor read while that is suspended
  machine,  // opened once, and again when the GPUs change
};

// Each file sources/<name>.cpp defines `SourceKind <name>_source()`, and the build lists them.
struct SourceKind {
  std::string name;  // Series::source
  std::string description;
  std::string needs;  // what it takes to work, for `doctor`: "the amdgpu driver"
  Attachment attachment = Attachment::gpu;
  std::vector<std::string> drivers;  // the only ones that it is opened for; empty for all
  Rank rank = Rank::driver;
  std::vector<Metric> metrics;  // all that it can give
  // It may block. An exception's message becomes the reason why its metrics are missing.
  std::function<void(SourceSetup&)> open;

  bool serves(const Gpu& gpu) const;
};

std::vector<SourceKind> catalogue();

// Every metric of these kinds once, in order of name.
std::vector<Metric> metrics_of(const std::vector<SourceKind>& kinds);

}  // namespace ringside
