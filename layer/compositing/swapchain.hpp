#pragma once

#include <array>
#include <list>

#include "layer/timing/queue.hpp"
#include "overlay/vulkan/painter.hpp"

namespace ringside {

inline constexpr std::uint32_t most_swapchain_images = 64;

// A painter in use on one queue. The HUD's thread makes, refills and frees it; presents submit from it.
struct Canvas {
  static constexpr int no_upload = -1;
  static constexpr std::uint64_t not_submitted = UINT64_MAX;

  Canvas(const vk::Pipeline& pipeline, const vk::Target& target, const vk::Painter::Plan& plan, Queue& on)
      : queue(on), hud_size(plan.hud_size), painter(on.device.vk, pipeline, target, plan) {}

  std::atomic<int> upload{no_upload};  // the staging buffer that the next present should upload
  // The checkpoints after which the GPU is done with the whole canvas, and with each staging buffer.
  std::atomic<std::uint64_t> last_use{0};
  std::array<std::atomic<std::uint64_t>, vk::Painter::staging_count> staging_use{};
  std::atomic<bool> retired{false};
  std::array<std::atomic<VkCommandBuffer>, most_swapchain_images> paints{};
  Queue& queue;
  VkExtent2D hud_size;
  vk::Painter painter;
};

// A swapchain's presents from one queue.
struct Lane {
  std::atomic<Queue*> queue{nullptr};
  std::atomic<Canvas*> offered{nullptr};
  Canvas* current = nullptr;  // the presenting thread's
  Canvas* newest = nullptr;   // the HUD thread's
};

struct Swapchain {
  Swapchain(const vk::Context& vk, vk::Target facts, bool deferred_images)
      : presented(deferred_images ? 0 : UINT64_MAX), target(std::move(facts)), objects(vk) {}

  std::array<Lane, 4> lanes;
  // By image, not in rotation: only acquiring an image again proves that its last present has waited.
  std::vector<VkSemaphore> painted;
  std::atomic<std::uint64_t> presented;  // a bit for each image that is known to have memory
  std::atomic<bool> given_up{false};
  bool shows_hud = false;  // in its last present
  std::uint64_t surface = 0;

  vk::Target target;
  vk::Objects objects;
  std::list<Canvas> canvases;
};

}  // namespace ringside
