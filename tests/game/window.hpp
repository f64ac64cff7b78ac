#pragma once

#include <memory>
#include <utility>

#include "tests/game/stage.hpp"

struct xcb_connection_t;

namespace ringside::test {

// A surface and its swapchain, whose frames are one flat colour.
// Options: width, height, format, color_space, usage, transform, flags, layers, present_mode (Vulkan's
// numbers), family (to draw and present on), waits (semaphores per present), in_flight, blank (no clearing).
class Window {
 public:
  static constexpr VkClearColorValue color{{0.25F, 0.5F, 0.75F, 1}};

  explicit Window(Stage& stage, const void* swapchain_chain = nullptr);
  ~Window();

  // An image that has been drawn, and what its present must wait for.
  struct Image {
    VkSwapchainKHR swapchain;
    std::uint32_t index;
    std::vector<VkSemaphore> waits;
  };

  // Waits for the oldest frame in flight, acquires an image and submits its drawing between the two.
  Image draw(const std::vector<VkCommandBuffer>& work = {}, const std::vector<VkCommandBuffer>& after = {});
  VkResult present(const Image& image, const void* chain = nullptr) const;
  void frame(const std::vector<VkCommandBuffer>& work = {}) { vk::check(present(draw(work)), "presenting"); }

  // Makes a new swapchain from the current one, which can still present until drop_old().
  void recreate(VkExtent2D size);
  void drop_old();

  VkSwapchainKHR swapchain() const;
  VkSwapchainCreateInfoKHR info{VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR};
  const std::uint32_t family;

 private:
  struct Chain;
  struct Slot {
    VkFence finished;
    VkSemaphore acquired;
  };

  void make_surface();
  void record_drawing(Chain& chain, VkImage image);

  Stage& stage_;
  xcb_connection_t* connection_ = nullptr;
  std::unique_ptr<Chain> chain_, old_;
  vk::Objects objects_;
  std::vector<Slot> slots_;
  std::size_t frames_ = 0;
};

}  // namespace ringside::test
