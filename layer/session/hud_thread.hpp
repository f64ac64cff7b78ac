#pragma once

#include <mutex>

#include "layer/compositing/compositor.hpp"
#include "layer/session/sampler.hpp"

namespace ringside {

// The one thread that owns ImGui. It draws each new view and gives it to every device's compositor.
class HudThread {
 public:
  // `before_compiling` is called before the driver is asked to compile a pipeline.
  HudThread(Channel& channel, Sampler& sampler, const Settings& settings, void (*before_compiling)());
  ~HudThread();

  void add(std::shared_ptr<Compositor> compositor);  // starts the thread with the first
  void remove(const Compositor& compositor);

  // Waits briefly for the current picture, and makes no further Vulkan call.
  void finish_for_exit();

 private:
  void run();
  void draw(HudRenderer& renderer);

  Channel& channel_;
  Sampler& sampler_;
  const Settings& settings_;
  void (*before_compiling_)();
  std::mutex drawing_;
  std::mutex list_mutex_;
  std::vector<std::shared_ptr<Compositor>> compositors_;
  std::thread thread_;
};

}  // namespace ringside
