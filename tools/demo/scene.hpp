#pragma once

#include "tools/window/presenter.hpp"

namespace ringside::tools {

// The ringed planet.
class Scene {
 public:
  explicit Scene(const Presenter& presenter);

  // Inside the presenter's pass. Each further layer costs the GPU as much again.
  void draw(VkCommandBuffer commands, VkExtent2D size, double seconds, std::uint32_t layers = 1) const;

  // Compiles the pipeline once more and throws it away.
  void compile_again() const;

 private:
  VkPipeline compile(vk::Objects& owner) const;

  const Presenter& presenter_;
  vk::Objects objects_;
  VkPipelineLayout layout_;
  VkPipeline pipeline_;
};

}  // namespace ringside::tools
