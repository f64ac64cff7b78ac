// Legal uses of Vulkan that a layer can get wrong.
#include <sys/mman.h>

#include "tests/game/scenario.hpp"

namespace ringside::test {
namespace {

// Copies structs to a page that is then made read-only, so that writing to one crashes.
class ReadOnly {
 public:
  template <typename Struct>
  Struct* add(const Struct& value) {
    mprotect(page_, size, PROT_READ | PROT_WRITE);
    auto* copy = new (page_ + used_) Struct(value);
    used_ += (sizeof(Struct[1]) + 7) / 8 * 8;
    mprotect(page_, size, PROT_READ);
    return copy;
  }

 private:
  static constexpr std::size_t size = 1 << 16;
  char* page_ = static_cast<char*>(mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::size_t used_ = 0;
};

constexpr auto invented_type = static_cast<VkStructureType>(1999999000);

}  // namespace

// Leaves hostQueryReset off in a struct deep in a read-only chain, with `unknown` behind an invented struct.
SCENARIO(read_only) {
  ReadOnly memory;
  void* chain =
      memory.add(VkPhysicalDeviceVulkan12Features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES});
  chain = memory.add(VkPhysicalDeviceRobustness2FeaturesEXT{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, chain});
  if (options.has("unknown"))
    chain = memory.add(VkBaseOutStructure{invented_type, static_cast<VkBaseOutStructure*>(chain)});
  Stage stage(options, chain);
  Window window(stage);
  const auto* strange = memory.add(VkBaseInStructure{invented_type});
  const auto* batch = memory.add(VkSubmitInfo{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                              .pNext = strange,
                                              .commandBufferCount = 1,
                                              .pCommandBuffers = memory.add(stage.work(2, 2 * millisecond))});
  for (int frame = 0; frame < 100; ++frame) {
    const Window::Image image = window.draw({stage.work(0, 5 * millisecond)});
    vk::check(vkQueueSubmit(stage.queues[2], 1, batch, VK_NULL_HANDLE), "submitting");
    vk::check(vkQueuePresentKHR(stage.queues[0], memory.add(VkPresentInfoKHR{
                                                     VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, strange, 1,
                                                     memory.add(image.waits[0]), 1,
                                                     memory.add(image.swapchain), memory.add(image.index)})),
              "presenting");
    idle_for(10 * millisecond);
    let_sampler_catch_up();
  }
}

// Waits for each of its batches, and then pauses. With `stall_ms`, one in the middle waits that long for an
// event. `features` puts the oldest features in a read-only chain, and `clock` those of the shader clock.
SCENARIO(waited) {
  ReadOnly memory;
  void* chain = nullptr;
  if (options.has("features"))
    chain = memory.add(VkPhysicalDeviceFeatures2{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2});
  if (options.has("clock"))
    chain = memory.add(VkPhysicalDeviceShaderClockFeaturesKHR{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR, chain});
  if (options.has("unknown"))
    chain = memory.add(VkBaseOutStructure{invented_type, static_cast<VkBaseOutStructure*>(chain)});
  Stage stage(options, chain);
  Window window(stage);
  window.frame();
  vkQueueWaitIdle(stage.queues[0]);
  const VkFence fence = stage.objects.fence();
  const VkEvent event =
      stage.objects.make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  const VkCommandBuffer stalling = stage.record(0, [&](VkCommandBuffer commands) {
    vkCmdWaitEvents(commands, 1, &event, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                    nullptr, 0, nullptr, 0, nullptr);
  });
  const std::int64_t batches = options.number("batches");
  for (std::int64_t i = 0; i < batches; ++i) {
    const bool stall = options.has("stall_ms") && i == batches / 2;
    vk::submit(stage.queues[0], {.commands = {stall ? stalling : stage.work(0, 0)}, .fence = fence});
    if (stall) {
      idle_for(options.number("stall_ms") * millisecond);
      vkSetEvent(stage.device.device, event);
    }
    vk::wait_and_reset(stage.device, fence);
    idle_for(options.number("pause_us") * microsecond);
  }
}

// Batches that must pass through as they are, and ones at the edges of what can be bracketed.
SCENARIO(odd_batches) {
  Stage stage(options);
  Window window(stage);
  const VkQueue queue = stage.queues[0];
  const VkCommandBuffer work = stage.work(0, 0);
  const VkFence fence = stage.objects.fence();
  const VkSubmitInfo plain{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &work};
  const auto submit = [&](const std::vector<VkSubmitInfo>& batches) {
    vk::check(vkQueueSubmit(queue, static_cast<std::uint32_t>(batches.size()), batches.data(), fence),
              "submitting");
    vk::wait_and_reset(stage.device, fence);
  };
  const auto chained = [&](const void* next) {
    VkSubmitInfo info = plain;
    info.pNext = next;
    return info;
  };
  const std::uint32_t mask = 1;
  const VkDeviceGroupSubmitInfo group{
      VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO, nullptr, 0, nullptr, 1, &mask};
  const VkProtectedSubmitInfo protection{VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO, nullptr, VK_TRUE};
  for (std::int64_t frame = 0; playing(options, frame); ++frame, idle_for(20 * millisecond)) {
    window.frame();
    submit({});
    submit({plain, {VK_STRUCTURE_TYPE_SUBMIT_INFO}, chained(&group), plain});
    if (frame == 1) submit(std::vector(300, plain));
    if (frame == 2) vk::submit(queue, {std::vector(3000, work)});
    if (options.has("protected")) {
      submit({chained(&protection)});
      const VkCommandBufferSubmitInfo entry{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, work};
      const VkSubmitInfo2 newer{
          VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, VK_SUBMIT_PROTECTED_BIT, 0, nullptr, 1, &entry};
      vk::check(vkQueueSubmit2(queue, 1, &newer, VK_NULL_HANDLE), "submitting");
    }
    let_sampler_catch_up();
  }
}

// A render pass that is suspended in one command buffer and resumed in the next.
SCENARIO(suspended_pass) {
  const VkPhysicalDeviceDynamicRenderingFeatures feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES, nullptr, VK_TRUE};
  Stage stage(options, &feature);
  Window window(stage);
  const auto part = [&](VkRenderingFlags flags) {
    return stage.record(0, [=](VkCommandBuffer commands) {
      const VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, flags, {{}, {8, 8}}, 1};
      vkCmdBeginRendering(commands, &info);
      vkCmdEndRendering(commands);
    });
  };
  const std::vector parts{part(VK_RENDERING_SUSPENDING_BIT), part(VK_RENDERING_RESUMING_BIT)};
  for (int frame = 0; frame < 10; ++frame) window.frame(parts);
}

// Vulkan 1.0 with no application info or extensions, and null handles. Says which functions it is given.
SCENARIO(bare) {
  const VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  VkInstance instance = VK_NULL_HANDLE;
  vk::check(vkCreateInstance(&instance_info, nullptr, &instance), "starting");
  const VkPhysicalDevice gpu = vk::enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance).at(0);
  const float priority = 1;
  const VkDeviceQueueCreateInfo wanted{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &wanted};
  VkDevice device = VK_NULL_HANDLE;
  vk::check(vkCreateDevice(gpu, &info, nullptr, &device), "making a device");
#define SAY_IF_GIVEN(name) say(text(#name " {}", vkGetDeviceProcAddr(device, "vk" #name) != nullptr));
  RINGSIDE_DEVICE_CALLS(SAY_IF_GIVEN)
  for (const char* name :
       {"vkCreateXcbSurfaceKHR", "vkCreateWaylandSurfaceKHR", "vkDestroySurfaceKHR", "vkInvented"}) {
    say(text("{} {}", name, vkGetInstanceProcAddr(instance, name) != nullptr));
  }
  VkQueue queue = VK_NULL_HANDLE;
  for (int twice = 0; twice < 2; ++twice) vkGetDeviceQueue(device, 0, 0, &queue);
  vk::check(vkQueueSubmit(queue, 0, nullptr, VK_NULL_HANDLE), "submitting");
  vkDestroySemaphore(device, VK_NULL_HANDLE, nullptr);
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);

  Stage stage(options);
  vkDestroySwapchainKHR(stage.device.device, VK_NULL_HANDLE, nullptr);
  vkDestroySurfaceKHR(stage.instance.handle, VK_NULL_HANDLE, nullptr);
}

// A device made of two GPUs.
SCENARIO(two_gpus) {
  const vk::Instance instance;
  const VkPhysicalDevice gpus[] = {instance.gpus()[0], instance.gpus()[0]};
  const VkDeviceGroupDeviceCreateInfo group{VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO, nullptr, 2,
                                            gpus};
  const vk::Device device(gpus[0], {0}, {}, &group);
  vk::Objects objects(device);
  vk::submit(device.queue(0), {{objects.record(objects.command_pool(0), [](auto) {})}});
  vkDeviceWaitIdle(device.device);
}

// Makes and destroys objects with allocation callbacks, which must reach the driver.
SCENARIO(allocator) {
  Stage stage(options);
  const VkAllocationCallbacks callbacks{};
  const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
  const VkDevice device = stage.device.device;
  VkSemaphore semaphore = VK_NULL_HANDLE;
  vk::check(vkCreateSemaphore(device, &info, &callbacks, &semaphore), "making a semaphore");
  vkDestroySemaphore(device, semaphore, &callbacks);
  vkDestroySwapchainKHR(device, VK_NULL_HANDLE, &callbacks);
}

// Ends properly whatever fails, and says how far it got.
SCENARIO(until_error) {
  std::int64_t frame = 0;
  try {
    Stage stage(options);
    Window window(stage);
    for (; playing(options, frame); ++frame, idle_for(20 * millisecond)) {
      for (int i = 0; i < 3; ++i) vk::submit(stage.queues[1], {{stage.work(1, millisecond)}});
      window.frame();
      let_sampler_catch_up();
    }
    say(text("finished {} frames", frame));
  } catch (const vk::Error& error) {
    say(text("stopped by {}", static_cast<int>(error.result)));
  }
}

}  // namespace ringside::test
