#include "tests/bench_layer/bare_loop.hpp"

namespace ringside::test {
namespace {

constexpr VkExtent2D hud_size{340, 181};  // of the default preset on lavapipe at 1080p

vk::Painter::Plan plan_for(const vk::Target& target) {
  return {0, vk::Method::quad, hud_size, {vk::place_hud(hud_size, target.size, target.transform, {}, 12)}};
}

}  // namespace

Options BareLoop::with_extension(Options options) {
  options.add("extensions=" VK_KHR_SHADER_CLOCK_EXTENSION_NAME);
  return options;
}

const void* BareLoop::features() {
  static VkPhysicalDeviceShaderClockFeaturesKHR clock{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR, .shaderDeviceClock = VK_TRUE};
  static const VkPhysicalDeviceFeatures2 all{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &clock, {.vertexPipelineStoresAndAtomics = VK_TRUE}};
  return &all;
}

BareLoop::BareLoop(Stage& stage, Window& window)
    : stage_(stage),
      window_(window),
      objects_(stage.device),
      pipeline_(stage.device, window.info.imageFormat),
      target_{
          .format = window.info.imageFormat,
          .size = window.info.imageExtent,
          .images = vk::enumerate<VkImage>(vkGetSwapchainImagesKHR, stage.device.device, window.swapchain())},
      painter_(stage.device, pipeline_, target_, plan_for(target_)),
      stamps_{ShaderClock(stage.device, objects_, objects_.command_pool(0), 4096, 0).take_time()},
      fence_(objects_.fence()) {
  for (const VkImage image : target_.images) {
    paints_.push_back(painter_.record_paint(image));
    painted_.push_back(objects_.semaphore());
  }
  painter_.stage(0, std::vector<std::uint32_t>(std::size_t{hud_size.width} * hud_size.height, 0xc0202020));
  vk::submit(stage.queues[0], {{painter_.upload(0)}});
}

BareLoop::~BareLoop() { vkQueueWaitIdle(stage_.queues[0]); }

void BareLoop::frame() {
  Window::Image image = window_.draw(stamps_, stamps_);
  const VkSubmitInfo painting{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &paints_[image.index],
                              .signalSemaphoreCount = 1,
                              .pSignalSemaphores = &painted_[image.index]};
  vk::check(vkQueueSubmit(stage_.queues[0], 1, &painting, fence_), "painting");
  image.waits.insert(image.waits.begin(), painted_[image.index]);
  vk::check(window_.present(image), "presenting");
}

// Lavapipe's present has waited for the painting already.
void BareLoop::between_frames() { vk::wait_and_reset(stage_.device, fence_); }

}  // namespace ringside::test
