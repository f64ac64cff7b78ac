#include "sampler/game_sensors.hpp"

#include <unistd.h>

#include <cstdlib>

#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"
#include "sampler/feed/range_inbox.hpp"
#include "sampler/sensors/hub.hpp"

namespace ringside {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

HubOptions options_for(const GpuIdentity& identity, const SensorOptions& sensors) {
  HubOptions options{.audience = {.in_game = true, .game_pid = getpid(), .options = sensors}};
  if (!sensors.oa_set.empty()) options.audience.ranges = std::make_shared<feed::RangeInbox>();
  try {
    options.host = std::make_shared<Host>(variable("RINGSIDE_ROOT"));
  } catch (const std::runtime_error& error) {
    log::warn(text("RINGSIDE_ROOT: {}", error.what()));
    options.kinds.clear();
  }
  options.wanted = [identity, name = variable("RINGSIDE_GPU")](const Gpu& gpu, const std::vector<Gpu>& all) {
    return name.empty() ? match_gpu(all, identity) == &gpu : is_named(gpu, name, all);
  };
  return options;
}

}  // namespace

struct GameSensors::State {
  explicit State(HubOptions options) : ranges(options.audience.ranges), hub(std::move(options)) {}

  const std::shared_ptr<feed::RangeInbox> ranges;
  SensorHub hub;
  std::atomic<bool> wants_everything{false};
};

GameSensors::GameSensors(const GpuIdentity& gpu, const SensorOptions& options)
    : state_(std::make_shared<State>(options_for(gpu, options))) {}

GameSensors::~GameSensors() = default;

void GameSensors::set_demand(SensorDemand demand) {
  state_->wants_everything = demand == SensorDemand::everything;
  state_->hub.set_demand(demand);
}

void GameSensors::collect(Batch& out) {
  if (state_->ranges) state_->ranges->add(out, state_->wants_everything);
  state_->hub.collect(out);
}

std::string GameSensors::gpu_id() const {
  const std::vector<Gpu> gpus = state_->hub.gpus();
  return gpus.empty() ? "" : gpus.front().id;
}

}  // namespace ringside
