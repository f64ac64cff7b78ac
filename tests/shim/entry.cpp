#include <vulkan/vk_layer.h>

#include "layer/loader/chain.hpp"
#include "tests/shim/shim.hpp"

namespace ringside::test::shim {
namespace {

struct Instance {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr get_next;
  PFN_vkDestroyInstance destroy;
  PFN_vkGetPhysicalDeviceMemoryProperties get_memory;
  PFN_vkGetPhysicalDeviceQueueFamilyProperties get_families;
  EntryPoints queries;  // the next layer's
};
HandleTable<Instance> instances[2];

template <typename Function>
Function next_function(PFN_vkGetInstanceProcAddr get, VkInstance instance, const char* name) {
  return reinterpret_cast<Function>(get(instance, name));
}

template <Level level>
const EntryPoints& gpu_queries();

template <Level level>
VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* handle) {
  auto* link = loader_link<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  const PFN_vkGetInstanceProcAddr get = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  if (level == lower) log_line("game CreateInstance" + details(*info));
  const VkResult result =
      next_function<PFN_vkCreateInstance>(get, nullptr, "vkCreateInstance")(info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  instances[level].insert(
      dispatch_key(*handle),
      new Instance{*handle, get, next_function<PFN_vkDestroyInstance>(get, *handle, "vkDestroyInstance"),
                   next_function<PFN_vkGetPhysicalDeviceMemoryProperties>(
                       get, *handle, "vkGetPhysicalDeviceMemoryProperties"),
                   next_function<PFN_vkGetPhysicalDeviceQueueFamilyProperties>(
                       get, *handle, "vkGetPhysicalDeviceQueueFamilyProperties")});
  for (const auto& query : gpu_queries<level>())
    instances[level].find(dispatch_key(*handle))->queries[query.first] = get(*handle, query.first.c_str());
  return result;
}

template <Level level>
VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* handle) {
  constexpr auto type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
  auto* link = loader_link<VkLayerDeviceCreateInfo>(info->pNext, type, VK_LAYER_LINK_INFO);
  const VkLayerDeviceLink next = *link->u.pLayerInfo;
  link->u.pLayerInfo = next.pNext;
  const Instance& instance = *instances[level].find(dispatch_key(gpu));
  if (level == lower) log_line("game CreateDevice" + details(*info));
  const VkResult result = next_function<PFN_vkCreateDevice>(next.pfnNextGetInstanceProcAddr, instance.handle,
                                                            "vkCreateDevice")(gpu, info, allocator, handle);
  if (result != VK_SUCCESS) return result;

  auto* device = new Device{.get_next = next.pfnNextGetDeviceProcAddr};
  device->next.device = *handle;
  device->next.load(*handle, device->get_next);
  instance.get_memory(gpu, &device->next.memory);
  device->calls = device->next;
  if (level == lower && options().has("screen")) {
    device->next.GetDeviceQueue(*handle, 0, 0, &device->queue);
    loader_link<VkLayerDeviceCreateInfo>(info->pNext, type, VK_LOADER_DATA_CALLBACK)
        ->u.pfnSetDeviceLoaderData(*handle, device->queue);
    replace_swapchains(*device);
  }
  replace_presents(level, *device);
  devices[level].insert(dispatch_key(*handle), device);
  return result;
}

// A query of a GPU that can be made to fail. It is Ringside's own unless it passed the upper layer.
template <Level level, typename Function>
struct GpuQuery;
template <Level level, typename... Arguments>
struct GpuQuery<level, VkResult (*)(VkPhysicalDevice, Arguments...)> {
  static inline const char* name = nullptr;

  static VkResult call(VkPhysicalDevice gpu, Arguments... arguments) {
    if (level == lower && GamesCall::handle != gpu) {
      log_line(text("ours {}", name + 2));
      if (const VkResult failure = failure_for(name + 2, true); failure != VK_SUCCESS) return failure;
    }
    const GamesCall current(gpu);
    const PFN_vkVoidFunction next = instances[level].find(dispatch_key(gpu))->queries.at(name);
    return reinterpret_cast<decltype(&call)>(next)(gpu, arguments...);
  }
};

template <Level level>
const EntryPoints& gpu_queries() {
#define QUERY(function)                                                                         \
  {                                                                                             \
    GpuQuery<level, PFN_##function>::name = #function,                                          \
                    reinterpret_cast<PFN_vkVoidFunction>(GpuQuery<level, PFN_##function>::call) \
  }
  static const EntryPoints table{QUERY(vkEnumerateDeviceExtensionProperties),
                                 QUERY(vkGetPhysicalDeviceCalibrateableTimeDomainsEXT),
                                 QUERY(vkGetPhysicalDeviceSurfaceCapabilitiesKHR)};
  return table;
}

void add_replacements(EntryPoints& table) {
  if (options().has("screen")) {
    add_surface_functions(table, 0x1f);
  }
  if (options().has("compute_only")) {
    ENTRY_POINT(table, GetPhysicalDeviceQueueFamilyProperties, [](auto gpu, auto count, auto out) {
      instances[lower].find(dispatch_key(gpu))->get_families(gpu, count, out);
      for (std::uint32_t i = 0; out != nullptr && i < *count; ++i)
        out[i].queueFlags &= ~VK_QUEUE_GRAPHICS_BIT;
    });
  }
}

template <Level level>
PFN_vkVoidFunction get_device_function(VkDevice handle, const char* name) {
  static const EntryPoints table = [] {
    EntryPoints made;
    add_device_calls(level, made);
    ENTRY_POINT(made, GetDeviceProcAddr, get_device_function<level>);
    ENTRY_POINT(made, DestroyDevice, [](auto device, auto allocator) {
      destroying_device = true;
      std::unique_ptr<Device>(devices[level].remove(dispatch_key(device)))
          ->next.DestroyDevice(device, allocator);
      destroying_device = false;
    });
    return made;
  }();
  const PFN_vkVoidFunction next = device_of(level, handle).get_next(handle, name);
  const auto found = table.find(name);
  return next != nullptr && found != table.end() ? found->second : next;
}

template <Level level>
PFN_vkVoidFunction get_instance_function(VkInstance handle, const char* name) {
  static const EntryPoints table = [] {
    EntryPoints made;
    if (!options().has("screen")) made = gpu_queries<level>();
    if (level == lower) add_replacements(made);
    ENTRY_POINT(made, GetInstanceProcAddr, get_instance_function<level>);
    ENTRY_POINT(made, GetDeviceProcAddr, get_device_function<level>);
    ENTRY_POINT(made, CreateInstance, create_instance<level>);
    ENTRY_POINT(made, CreateDevice, create_device<level>);
    ENTRY_POINT(made, DestroyInstance, [](auto instance, auto allocator) {
      std::unique_ptr<Instance>(instances[level].remove(dispatch_key(instance)))
          ->destroy(instance, allocator);
    });
    return made;
  }();
  if (const auto found = table.find(name); found != table.end()) return found->second;
  return handle != nullptr ? instances[level].find(dispatch_key(handle))->get_next(handle, name) : nullptr;
}

template <Level level>
VkResult negotiate(VkNegotiateLayerInterface* loader) {
  loader->pfnGetInstanceProcAddr = get_instance_function<level>;
  loader->pfnGetDeviceProcAddr = get_device_function<level>;
  return VK_SUCCESS;
}

}  // namespace

const Options& options() {
  static const Options given("SHIM");
  return given;
}

#pragma GCC visibility push(default)
extern "C" VkResult negotiate_upper(VkNegotiateLayerInterface* loader) { return negotiate<upper>(loader); }
extern "C" VkResult negotiate_lower(VkNegotiateLayerInterface* loader) { return negotiate<lower>(loader); }
#pragma GCC visibility pop

}  // namespace ringside::test::shim
