#pragma once

#include <map>
#include <mutex>

#include "layer/compositing/swapchain.hpp"
#include "layer/settings/settings.hpp"
#include "overlay/panels/hud_renderer.hpp"

namespace ringside {

// Keeps a canvas with the latest HUD ready for each of one device's swapchains.
class Compositor {
 public:
  explicit Compositor(const vk::Context& vk) : vk_(vk) {}
  ~Compositor() { table_.clear(); }

  // For the game's threads.
  Swapchain* find(VkSwapchainKHR handle) const noexcept { return table_.find(bits_of(handle)); }
  void add(VkSwapchainKHR handle, vk::Target target, bool deferred_images);
  void remove(VkSwapchainKHR handle);  // before the driver destroys it
  void close(bool gpu_done);           // frees everything, or leaks what the GPU may still use

  // For the HUD's thread.
  VkExtent2D tallest_presenting();  // as the player sees it; 0 if none presents
  // `before_compiling` is called before each pipeline is compiled.
  void show(const HudImage& image, const Settings& settings, float scale, void (*before_compiling)());

 private:
  struct Picture {
    const HudImage& image;
    const Settings& settings;
    float scale;
  };
  // A destroyed swapchain, whose semaphores a present may still wait on.
  struct Remains {
    std::unique_ptr<Swapchain> swapchain;
    std::vector<std::pair<Queue*, std::uint64_t>> until;
  };

  // Returns the format of a pipeline that is needed first, if there is one.
  std::optional<VkFormat> refresh(Swapchain& swapchain, Lane& lane, const Picture& picture);
  std::optional<VkFormat> refresh_all(const Picture& picture);
  void sweep();

  const vk::Context& vk_;
  HandleTable<Swapchain> table_;
  std::mutex compiling_;  // taken before mutex_, so that only a device's destruction waits for a compiler
  std::mutex mutex_;
  bool closed_ = false;
  std::map<VkFormat, std::unique_ptr<vk::Pipeline>> pipelines_;  // null for one that failed
  std::vector<std::unique_ptr<Swapchain>> swapchains_;
  std::vector<Remains> remains_;
};

}  // namespace ringside
