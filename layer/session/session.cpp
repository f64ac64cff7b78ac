#include "layer/session/session.hpp"

#include <pthread.h>

#include <cstdlib>

#include "layer/session/exit_lock.hpp"
#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

struct Process {
  std::mutex mutex;
  int instances = 0;
  std::optional<Settings> settings;
  std::shared_ptr<Session> session;
  bool exiting = false;
};

std::atomic<bool> forked{false};
std::atomic<Session*> running{nullptr};

// Never destroyed: the game's other threads may still be calling us while it exits.
Process& process() {
  static auto* const only = new Process;
  return *only;
}

void finish_for_exit() {
  if (forked.load()) return;
  const auto lock = lock_briefly(process().mutex);
  if (!lock || std::exchange(process().exiting, true) || !process().session) return;
  try {
    process().session->hud.finish_for_exit();
    process().session->sampler.finish_for_exit();
  } catch (const std::exception& error) {
    log::debug(error.what());
  }
}

// Exit handlers run newest first. Ours must run before those of the driver, which adds some in the middle of
// its first compile, so it is registered again before each of our own, and all through a software driver's.
void run_first_at_exit() {
  static std::atomic<int> registrations{0};
  if (registrations++ < 8192) std::atexit(finish_for_exit);
}

void go_inert() {
  forked.store(true);
  if (Session* session = running.load()) {
    session->channel.showing.store(false);
    session->channel.measuring.store(false);
    session->channel.hurried.store(true);
  }
}

}  // namespace

Session::Session(Settings game_settings)
    : settings(std::move(game_settings)),
      sampler(channel, settings, run_first_at_exit),
      hud(channel, sampler, settings, run_first_at_exit) {
  try {
    controls.emplace(settings, [this](const Request& request) { return sampler.handle(request); });
  } catch (const std::exception& error) {
    log::warn(text("hotkeys and `ringside ctl` are off: {}", error.what()));
  }
}

bool Session::in_forked_child() noexcept { return forked.load(std::memory_order_relaxed); }

std::shared_ptr<Session> Session::get() noexcept try {
  if (in_forked_child()) return nullptr;
  Process& state = process();
  const std::lock_guard lock(state.mutex);
  if (!state.settings) state.settings = load_settings();
  if (state.settings->ignored || state.exiting) return nullptr;
  if (!state.session) {
    state.session = std::make_shared<Session>(*state.settings);
    running.store(state.session.get());
  }
  run_first_at_exit();
  return state.session;
} catch (const std::exception& error) {
  log::warn(text("turned off: {}", error.what()));
  return nullptr;
}

std::shared_ptr<Session> Session::existing() {
  const std::lock_guard lock(process().mutex);
  return process().session;
}

void Session::instance_created() noexcept {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, go_inert);
  if (in_forked_child()) return;
  const std::lock_guard lock(process().mutex);
  ++process().instances;
}

void Session::instance_destroyed() noexcept try {
  if (in_forked_child()) return;
  Process& state = process();
  const std::lock_guard lock(state.mutex);
  if (--state.instances > 0 || !state.session || state.exiting || state.session->sampler.recording()) return;
  // A game that starts Vulkan again finds the HUD as the player left it.
  state.settings = state.session->sampler.current_settings();
  running.store(nullptr);
  state.session.reset();
} catch (const std::exception& error) {
  log::debug(error.what());
}

}  // namespace ringside
