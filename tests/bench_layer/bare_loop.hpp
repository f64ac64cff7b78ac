#pragma once

#include "layer/timing/shader_clock.hpp"
#include "overlay/vulkan/painter.hpp"
#include "tests/game/window.hpp"

namespace ringside::test {

// The Vulkan calls that Ringside adds to a frame on lavapipe, made by the game itself with no bookkeeping.
// What they cost is the driver's and the machine's part.
class BareLoop {
 public:
  // For the Stage.
  static Options with_extension(Options options);
  static const void* features();

  BareLoop(Stage& stage, Window& window);
  ~BareLoop();

  VkCommandBuffer stamp() const { return stamps_[0]; }
  void frame();
  void between_frames();  // what Ringside does on a thread of its own

 private:
  Stage& stage_;
  Window& window_;
  vk::Objects objects_;
  vk::Pipeline pipeline_;
  vk::Target target_;
  vk::Painter painter_;
  std::vector<VkCommandBuffer> stamps_, paints_;
  std::vector<VkSemaphore> painted_;
  VkFence fence_;
};

}  // namespace ringside::test
