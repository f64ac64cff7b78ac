#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "overlay/vulkan/device_calls.hpp"

namespace ringside::vk {

struct Error : std::runtime_error {
  Error(VkResult code, std::string_view doing);
  VkResult result;
};

// Throws an Error for a failure. `doing` completes "Vulkan error while ...".
VkResult check(VkResult result, std::string_view doing);

// Runs a Vulkan query that is called once for the count and again for the items.
template <typename Item, typename Query, typename... Arguments>
std::vector<Item> enumerate(Query query, Arguments... arguments) {
  std::uint32_t count = 0;
  const auto ask = [&](Item* room) {
    if constexpr (std::is_void_v<decltype(query(arguments..., &count, room))>) {
      query(arguments..., &count, room);
    } else {
      check(query(arguments..., &count, room), "reading a list");
    }
  };
  ask(nullptr);
  std::vector<Item> items(count);
  if (count > 0) ask(items.data());  // with no room, it would only count again
  items.resize(count);
  return items;
}

struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  void* mapped = nullptr;  // coherent; null for device memory
};

// Owns Vulkan objects that end together, and destroys them newest first. Every function throws an Error on
// failure, so that half-made sets clean up after themselves.
class Objects {
 public:
  explicit Objects(const Context& context) : vk_(context) {}
  ~Objects();
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;

  template <typename Info, typename Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
              const std::type_identity_t<Info>& info) {
    Handle handle{};
    check(create(vk_.device, &info, nullptr, &handle), "creating an object");
    return own(handle, destroy);
  }

  template <typename Handle>
  Handle own(Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) {
    cleanups_.emplace_back([handle, destroy, device = vk_.device] { destroy(device, handle, nullptr); });
    return handle;
  }

  VkFence fence(VkFenceCreateFlags flags = 0);
  VkSemaphore semaphore();
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags required,
                          VkMemoryPropertyFlags preferred);
  Buffer device_buffer(VkDeviceSize size, VkBufferUsageFlags usage);
  Buffer host_buffer(VkDeviceSize size, VkBufferUsageFlags usage);
  VkImage image(VkFormat format, VkExtent2D size, VkImageUsageFlags usage);
  VkImageView view(VkImage image, VkFormat format, const void* next = nullptr);
  VkPipelineShaderStageCreateInfo shader_stage(VkShaderStageFlagBits stage, std::string_view spirv);
  VkPipeline pipeline(const VkGraphicsPipelineCreateInfo& info);
  VkPipeline compute_pipeline(VkPipelineLayout layout, std::string_view spirv);
  VkDescriptorSet descriptor_set(VkDescriptorSetLayout layout,
                                 std::span<const VkDescriptorPoolSize> contents);
  VkCommandPool command_pool(std::uint32_t family, VkCommandPoolCreateFlags flags = 0);

  // A command buffer that holds what `commands` records. It ends with its pool.
  VkCommandBuffer record(VkCommandPool pool, const std::function<void(VkCommandBuffer)>& commands,
                         VkCommandBufferUsageFlags flags = 0);

  // Leaks everything, for when the GPU may never stop using it.
  void abandon() { cleanups_.clear(); }

 private:
  Buffer buffer(VkDeviceSize size, VkBufferUsageFlags usage, bool on_host);

  const Context& vk_;
  std::vector<std::function<void()>> cleanups_;
};

// Where in the pipeline, and how, an image or memory is used.
struct Use {
  VkPipelineStageFlags stage;
  VkAccessFlags access;
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
};
void memory_barrier(const Context& vk, VkCommandBuffer commands, Use before, Use after);
void image_barrier(const Context& vk, VkCommandBuffer commands, VkImage image, Use before, Use after);

}  // namespace ringside::vk
