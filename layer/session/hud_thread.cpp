#include "layer/session/hud_thread.hpp"

#include <algorithm>

#include "layer/session/exit_lock.hpp"
#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

// Text that is smaller than at 1080p is hard to read, so it shrinks only to fit a narrow window.
float scale_for(VkExtent2D window) {
  constexpr float width_needed = 400;
  return std::min(std::max(1.0F, static_cast<float>(window.height) / 1080),
                  static_cast<float>(window.width) / width_needed);
}

}  // namespace

HudThread::HudThread(Channel& channel, Sampler& sampler, const Settings& settings, void (*before_compiling)())
    : channel_(channel), sampler_(sampler), settings_(settings), before_compiling_(before_compiling) {}

HudThread::~HudThread() {
  channel_.hud_bell.stop();
  if (thread_.joinable()) thread_.join();
}

void HudThread::add(std::shared_ptr<Compositor> compositor) {
  const std::lock_guard lock(list_mutex_);
  if (std::count(compositors_.begin(), compositors_.end(), compositor) == 0)
    compositors_.push_back(std::move(compositor));
  if (!thread_.joinable()) thread_ = start_thread("hud", [this] { run(); });
}

void HudThread::remove(const Compositor& compositor) {
  const std::lock_guard lock(list_mutex_);
  std::erase_if(compositors_, [&](const auto& listed) { return listed.get() == &compositor; });
}

void HudThread::draw(HudRenderer& renderer) {
  const auto view = sampler_.latest_view();
  std::unique_lock list_lock(list_mutex_);
  const auto compositors = compositors_;
  list_lock.unlock();
  VkExtent2D tallest{};
  for (const auto& compositor : compositors) {
    if (const VkExtent2D size = compositor->tallest_presenting(); size.height > tallest.height)
      tallest = size;
  }
  if (!view || tallest.height == 0) return;

  HudOptions options = view->options;
  options.scale *= scale_for(tallest);
  const HudImage& image = renderer.render(view->snapshot, options);
  const std::lock_guard lock(drawing_);
  if (channel_.hud_bell.stopped()) return;
  for (const auto& compositor : compositors)
    compositor->show(image, settings_, options.scale, before_compiling_);
}

void HudThread::run() {
  try {
    std::optional<HudRenderer> renderer;
    while (channel_.hud_bell.wait(Doorbell::forever)) {
      if (!channel_.showing.load()) continue;
      if (!renderer) renderer.emplace();
      draw(*renderer);
    }
  } catch (const std::exception& error) {
    channel_.hud_failed.store(true);
    log::warn(text("the HUD is off: {}", error.what()));
  }
}

void HudThread::finish_for_exit() {
  channel_.hud_bell.stop();
  lock_briefly(drawing_);
}

}  // namespace ringside
