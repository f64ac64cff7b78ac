#include "layer/loader/chain.hpp"
#include "tests/fake_driver/driver.hpp"

namespace ringside::test::fake {
namespace {

constexpr std::uint32_t host_memory = 1, slow_memory = 2;

constexpr auto create_plain = [](VkDevice device, auto, auto, auto out) {
  return InDriver(device).make<Object>(out), VK_SUCCESS;
};
constexpr auto destroy = [](VkDevice device, auto handle, auto) {
  InDriver(device).destroy(object_of<Object>(handle));
};

void add_memory_functions(EntryPoints& table) {
  ENTRY_POINT(table, AllocateMemory, [](auto device, auto info, auto, auto out) {
    if (info->memoryTypeIndex == slow_memory)
      sleep_until(now() + static_cast<Nanos>(info->allocationSize) * microsecond);
    auto& memory = InDriver(device).make<Memory>(out);
    if (info->memoryTypeIndex == host_memory)
      memory.bytes.resize(static_cast<std::size_t>(info->allocationSize));
    return VK_SUCCESS;
  });
  ENTRY_POINT(table, FreeMemory, destroy);
  ENTRY_POINT(table, MapMemory, [](auto, auto memory, auto, auto, auto, auto out) {
    return *out = object_of<Memory>(memory)->bytes.data(), VK_SUCCESS;
  });
  ENTRY_POINT(table, CreateBuffer, [](auto device, auto info, auto, auto out) {
    return InDriver(device).make<Buffer>(out).size = info->size, VK_SUCCESS;
  });
  ENTRY_POINT(table, DestroyBuffer, destroy);
  ENTRY_POINT(table, GetBufferMemoryRequirements, [](auto, auto buffer, auto out) {
    *out = {object_of<Buffer>(buffer)->size, 16, 3};
  });
  ENTRY_POINT(table, BindBufferMemory, [](auto, auto buffer, auto memory, auto) {
    return object_of<Buffer>(buffer)->bytes = object_of<Memory>(memory)->bytes.data(), VK_SUCCESS;
  });
  ENTRY_POINT(table, GetImageMemoryRequirements, [](auto, auto, auto out) { *out = {16, 16, 1}; });
  ENTRY_POINT(table, BindImageMemory, [](auto...) { return VK_SUCCESS; });
}

void add_query_functions(EntryPoints& table) {
  ENTRY_POINT(table, CreateQueryPool, [](auto device, auto info, auto, auto out) {
    return InDriver(device).make<QueryPool>(out).queries.resize(info->queryCount), VK_SUCCESS;
  });
  ENTRY_POINT(table, DestroyQueryPool, destroy);
  ENTRY_POINT(table, ResetQueryPoolEXT, [](auto handle, auto pool, auto first, auto count) {
    const InDriver device(handle);
    if (!device->host_query_reset) misuse("a host reset without its feature");
    for (std::uint32_t i = first; i < first + count; ++i) {
      QueryPool::Query& query = object_of<QueryPool>(pool)->queries.at(i);
      if (query.busy_until > now()) misuse("a query reset while in use");
      query = {.reset = true};
    }
  });
  ENTRY_POINT(table, GetQueryPoolResults,
              [](auto handle, auto pool, auto first, auto count, auto, void* data, auto stride, auto flags) {
                const InDriver device(handle);
                if ((flags & VK_QUERY_RESULT_WAIT_BIT) != 0) misuse("a wait for a query");
                VkResult result = VK_SUCCESS;
                for (std::uint32_t i = 0; i < count; ++i) {
                  const QueryPool::Query& query = object_of<QueryPool>(pool)->queries.at(first + i);
                  auto* out = reinterpret_cast<std::uint64_t*>(static_cast<std::byte*>(data) + i * stride);
                  if (query.available) out[0] = query.ticks;
                  if ((flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0) out[1] = query.available ? 1 : 0;
                  if (!query.available) result = VK_NOT_READY;
                }
                return result;
              });
  ENTRY_POINT(table, GetCalibratedTimestampsEXT,
              [](auto, auto count, auto clocks, std::uint64_t* out, std::uint64_t* deviation) {
                const Nanos time = now(), offset = config().options.number("clock_offset_ms") * millisecond;
                for (std::uint32_t i = 0; i < count; ++i)
                  out[i] =
                      clocks[i].timeDomain == VK_TIME_DOMAIN_DEVICE_EXT ? gpu_ticks(time + offset) : time;
                *deviation = config().options.word("calibration") == "noisy" ? 50 * millisecond : 1;
                return VK_SUCCESS;
              });
}

}  // namespace

void add_object_functions(EntryPoints& table) {
  add_memory_functions(table);
  add_query_functions(table);
#define PLAIN_OBJECT(kind)                        \
  ENTRY_POINT(table, Create##kind, create_plain); \
  ENTRY_POINT(table, Destroy##kind, destroy)
  PLAIN_OBJECT(Image);
  ENTRY_POINT(table, CreateImageView, [](auto device, auto info, auto allocator, auto out) {
    if (info->image == VK_NULL_HANDLE) misuse("a view of no image");
    return create_plain(device, info, allocator, out);
  });
  ENTRY_POINT(table, DestroyImageView, destroy);
  PLAIN_OBJECT(Sampler);
  PLAIN_OBJECT(RenderPass);
  PLAIN_OBJECT(Framebuffer);
  PLAIN_OBJECT(ShaderModule);
  PLAIN_OBJECT(PipelineLayout);
  PLAIN_OBJECT(DescriptorSetLayout);
  PLAIN_OBJECT(DescriptorPool);
  const auto create_pipeline = [](VkDevice device, auto, auto, auto info, auto, VkPipeline* out) {
    spin(info->basePipelineIndex * microsecond);
    return InDriver(device).make<Object>(out), VK_SUCCESS;
  };
  ENTRY_POINT(table, CreateComputePipelines, create_pipeline);
  ENTRY_POINT(table, CreateGraphicsPipelines, create_pipeline);
  ENTRY_POINT(table, DestroyPipeline, destroy);
  ENTRY_POINT(table, AllocateDescriptorSets,
              [](auto, auto info, auto out) { return *out = handle_of<VkDescriptorSet>(info), VK_SUCCESS; });
  ENTRY_POINT(table, UpdateDescriptorSets, [](auto...) {});

  ENTRY_POINT(table, CreateFence, [](auto handle, auto info, auto, auto out) {
    InDriver(handle).make<Fence>(out).signalled_at =
        (info->flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0 ? 0 : never;
    return VK_SUCCESS;
  });
  ENTRY_POINT(table, CreateSemaphore, [](auto handle, auto info, auto, auto out) {
    const auto* type =
        find_in_chain<VkSemaphoreTypeCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    auto& semaphore = InDriver(handle).make<Semaphore>(out);
    semaphore.timeline = type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
    semaphore.reached[semaphore.timeline ? type->initialValue : 0] = 0;
    return VK_SUCCESS;
  });
  ENTRY_POINT(table, DestroyFence, destroy);
  ENTRY_POINT(table, DestroySemaphore, destroy);
  ENTRY_POINT(table, DestroyCommandPool, destroy);
}

}  // namespace ringside::test::fake
