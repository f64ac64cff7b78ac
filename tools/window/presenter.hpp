#pragma once

#include <memory>

#include "overlay/hud_image.hpp"
#include "tools/vulkan/device.hpp"
#include "tools/window/window.hpp"

namespace ringside::tools {

// Draws frames into a window, with vsync and up to two in flight.
class Presenter {
 public:
  explicit Presenter(const Window& window);
  ~Presenter();

  const vk::Device& device() const { return device_; }
  std::uint32_t family() const { return choice_.family; }
  VkQueue queue() const { return device_.queue(choice_.family); }
  VkFormat format() const { return choice_.format; }  // 8 bits, and stored as the shader writes it
  VkRenderPass pass() const { return pass_; }

  using Draw = std::function<void(VkCommandBuffer, VkExtent2D)>;
  // Runs `draw`, if any, inside pass(), and then copies the opaque `picture` to the bottom of the window.
  // False if nothing was shown, because the window is minimised or has just changed size.
  bool show(const Draw& draw, const HudImage& picture);

  // For an image of format(), which must outlive `objects`.
  VkFramebuffer make_framebuffer(vk::Objects& objects, VkImage image, VkExtent2D size) const;
  // Records pass() over the whole of an image, whose earlier contents are lost.
  void record_pass(VkCommandBuffer commands, VkImage image, VkFramebuffer framebuffer, VkExtent2D size,
                   const Draw& draw) const;

 private:
  struct Surface {
    Surface(VkInstance owner, const Window& window);
    ~Surface();
    VkInstance instance;
    VkSurfaceKHR handle = VK_NULL_HANDLE;
  };
  struct Choice {
    VkPhysicalDevice gpu;
    std::uint32_t family;
    VkFormat format;
  };
  struct Swapchain;

  Choice choose() const;

  const Window& window_;
  vk::Instance instance_;
  Surface surface_;
  Choice choice_;
  vk::Device device_;
  vk::Objects objects_;
  VkRenderPass pass_ = VK_NULL_HANDLE;
  std::unique_ptr<Swapchain> swapchain_;
};

}  // namespace ringside::tools
