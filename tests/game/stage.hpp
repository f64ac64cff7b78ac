#pragma once

#include <map>

#include "sampler/base/clock.hpp"
#include "tests/fake_driver/options.hpp"
#include "tools/vulkan/device.hpp"

namespace ringside::test {

// An instance and a device with one queue of every family.
// Options: x11 (windows on DISPLAY instead of headless ones), extensions=A,B (for the device).
class Stage {
 public:
  explicit Stage(const Options& chosen, const void* features = nullptr);
  ~Stage();

  // Commands that keep the fake GPU working for that long, and may be pending many times at once.
  VkCommandBuffer work(std::uint32_t family, Nanos time);
  VkCommandBuffer record(std::uint32_t family, const std::function<void(VkCommandBuffer)>& commands);

  const Options options;
  vk::Instance instance;
  vk::Device device;
  vk::Objects objects{device};
  std::vector<VkQueue> queues;  // by family

 private:
  std::vector<VkCommandPool> pools_;
  std::map<std::pair<std::uint32_t, Nanos>, VkCommandBuffer> work_;
};

void sleep_until(Nanos time);
inline void idle_for(Nanos time) { sleep_until(now() + time); }

}  // namespace ringside::test
