#include "sampler/game_sensors.hpp"

#include <unistd.h>

#include <cstdlib>

#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"
#include "sampler/sensors/hub.hpp"

namespace ringside {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

HubOptions options_for(const GpuIdentity& identity, const SensorOptions& sensors) {
  HubOptions options{.audience = {.in_game = true, .game_pid = getpid(), .options = sensors}};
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
  explicit State(HubOptions options) : hub(std::move(options)) {}

  SensorHub hub;
  const std::int32_t pid = getpid();
};

GameSensors::GameSensors(const GpuIdentity& gpu, const SensorOptions& options)
    : state_(std::make_shared<State>(options_for(gpu, options))) {}

GameSensors::~GameSensors() = default;

void GameSensors::set_demand(SensorDemand demand) { state_->hub.set_demand(demand); }

void GameSensors::collect(Batch& out) {
  state_->hub.collect(out);
  // The service does not know which of its clients is asking.
  for (ClientList& list : out.client_lists) {
    for (Client& client : list.clients) client.is_game |= client.pid == state_->pid;
  }
}

std::string GameSensors::gpu_id() const {
  const std::vector<Gpu> gpus = state_->hub.gpus();
  return gpus.empty() ? "" : gpus.front().id;
}

}  // namespace ringside
