#pragma once

#include <array>

#include "sampler/base/clock.hpp"
#include "tools/demo/scene.hpp"
#include "tools/demo/thinker.hpp"

namespace ringside::tools {

enum class Load : std::uint8_t { normal, gpu, cpu, semaphore, backlog, hitch };

struct LoadText {
  std::string_view name, lesson;
};
inline constexpr std::array<LoadText, 6> load_texts{{
    {"normal", "Only the scene. A real GPU waits for the display; a software driver is its own bottleneck."},
    {"gpu", "One long batch each frame: busy nears 100%, and blue fills the graph."},
    {"cpu", "A game thread thinks for 50 ms each frame: the GPU idles, and grey opens up above the blue."},
    {"semaphore", "Three batches wait 50 ms for a semaphore: queued rises while the GPU has nothing to run."},
    {"backlog",
     "Six batches at once: runnable rises, since they are ready and the GPU is not. That is input lag."},
    {"hitch",
     "Every three seconds a frame stops to compile pipelines: the graph marks it and the HUD says why."},
}};

// Work that makes each of the HUD's numbers move.
class Loads {
 public:
  Loads(const Presenter& presenter, const Scene& scene);
  ~Loads();

  // Does one frame's share, before the frame is drawn.
  void apply(Load load);

 private:
  VkCommandBuffer record_layers(std::uint32_t layers);
  void calibrate();
  void hold_behind_semaphore();
  void compile_now_and_then();

  const Presenter& presenter_;
  const Scene& scene_;
  vk::Objects objects_;
  VkImage image_;
  VkFramebuffer framebuffer_;
  VkCommandPool pool_;
  VkSemaphore gate_;
  std::uint64_t gate_value_ = 0;
  VkCommandBuffer tiny_batch_ = VK_NULL_HANDLE, short_batch_ = VK_NULL_HANDLE, long_batch_ = VK_NULL_HANDLE;
  Nanos next_hitch_ = unknown_time;
  Thinker thinker_;
};

}  // namespace ringside::tools
