#include "layer/hooks/device_request.hpp"
#include "layer/hooks/hooks.hpp"

namespace ringside {
namespace {

// The game's own work has finished when it destroys its device, so only a little of ours can remain.
constexpr Nanos longest_wait_for_our_work = second;

template <typename Features>
bool enables(const void* chain, VkStructureType type, VkBool32 Features::*feature) {
  const auto* features = find_in_chain<Features>(chain, type);
  return features != nullptr && features->*feature != VK_FALSE;
}

void describe(Device& device, const GpuFacts& gpu, const VkDeviceCreateInfo& info) {
  static std::atomic<std::uint64_t> devices_made{0};
  const Instance& instance = *device.instance;
  device.salt = ++devices_made << 48;
  device.tick_nanos = gpu.properties.limits.timestampPeriod;
  device.identity = gpu.identity;
  device.software = gpu.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  device.subject = {device.session->settings.game, getpid(), instance.engine, gpu.properties.deviceName,
                    gpu.driver};
  device.families =
      vk::enumerate<VkQueueFamilyProperties>(instance.GetPhysicalDeviceQueueFamilyProperties, device.gpu);
  instance.GetPhysicalDeviceMemoryProperties(device.gpu, &device.vk.memory);

  const auto* group = find_in_chain<VkDeviceGroupDeviceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  device.spans_gpus = group != nullptr && group->physicalDeviceCount > 1;
  device.incremental_present = ExtensionList(info).has(VK_KHR_INCREMENTAL_PRESENT_EXTENSION_NAME);
  device.imageless_framebuffers =
      enables(info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
              &VkPhysicalDeviceVulkan12Features::imagelessFramebuffer) ||
      enables(info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES,
              &VkPhysicalDeviceImagelessFramebufferFeatures::imagelessFramebuffer);
  for (const VkDeviceQueueCreateInfo& queues : std::span(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    const VkQueueFlags abilities = device.families.at(queues.queueFamilyIndex).queueFlags;
    device.has_compute_only_queue |=
        (abilities & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) == VK_QUEUE_COMPUTE_BIT;
  }
  device.compositor = std::make_shared<Compositor>(device.vk);
}

// While a device is being destroyed, its queues are ours to use.
bool finish_our_work(Device& device) {
  bool finished = true;
  for (const auto& queue : device.queues) {
    const std::uint64_t last = queue->checkpoints.next() - (queue->work_unfenced ? 0 : 1);
    // A second try, since a call may fail once for want of memory.
    for (int attempt = 0; attempt < 2 && !queue->checkpoints.reached(last); ++attempt) {
      quietly([&] { queue->checkpoints.poll(now()); });
      if (queue->work_unfenced) queue->submit_checkpoint();
      queue->checkpoints.wait(last, longest_wait_for_our_work);
    }
    finished &= queue->checkpoints.reached(last);
  }
  return finished;
}

void release(Device& device) {
  device.closing.store(true);
  const bool finished = finish_our_work(device);
  device.session->sampler.remove_device(device);
  device.session->hud.remove(*device.compositor);
  device.compositor->close(finished);
  for (const auto& queue : device.queues) {
    if (finished) continue;
    queue->brackets.abandon();
    queue->checkpoints.abandon();
  }
  device.queues.clear();
}

}  // namespace

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator, VkDevice* handle) try {
  constexpr VkStructureType loader_type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
  auto* link = loader_link<VkLayerDeviceCreateInfo>(info->pNext, loader_type, VK_LAYER_LINK_INFO);
  const auto* callback =
      loader_link<VkLayerDeviceCreateInfo>(info->pNext, loader_type, VK_LOADER_DATA_CALLBACK);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const VkLayerDeviceLink next = *link->u.pLayerInfo;
  link->u.pLayerInfo = next.pNext;

  auto device = std::make_unique<Device>();
  device->instance = &instance_of(gpu);
  device->gpu = gpu;
  device->next = next.pfnNextGetDeviceProcAddr;
  device->session = callback != nullptr ? Session::get() : nullptr;
  std::optional<DeviceRequest> request;
  const bool active = device->session && quietly([&] {
                        const GpuFacts facts(*device->instance, gpu);
                        describe(*device, facts, *info);
                        request.emplace(*info, facts, *device);
                      });

  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      next.pfnNextGetInstanceProcAddr(device->instance->handle, "vkCreateDevice"));
  const VkDevice as_given = *handle;  // the loader passes its own pointer down through this
  VkResult result = create(gpu, active ? &request->info : info, allocator, handle);
  if (active && (result == VK_ERROR_EXTENSION_NOT_PRESENT || result == VK_ERROR_FEATURE_NOT_PRESENT)) {
    device->calibrated = device->shader_clock = false;
    device->read_back = ReadBack::mapped_memory;
    link->u.pLayerInfo = next.pNext;
    *handle = as_given;
    result = create(gpu, info, allocator, handle);
  }
  if (result != VK_SUCCESS) return result;

  vk::Context& vk = device->vk;
  vk.device = *handle;
  vk.load(*handle, device->next);
  if (active) {
    vk.set_loader_data = callback->u.pfnSetDeviceLoaderData;
    device->calibrated &= vk.GetCalibratedTimestampsEXT != nullptr;
    if (vk.ResetQueryPoolEXT == nullptr) device->read_back = ReadBack::mapped_memory;
    device->channel = &device->session->channel;
    quietly([&] { device->session->sampler.set_subject(device->subject, device->identity, false); });
  }
  devices.insert(dispatch_key(*handle), device.release());
  return result;
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;  // without its state we could not even forward the game's calls
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  Device* const device = devices.remove(dispatch_key(handle));
  const PFN_vkDestroyDevice destroy = device->vk.DestroyDevice;
  // If it cannot be released, our threads may still refer to it.
  if (quietly([&] {
        if (device->channel != nullptr) release(*device);
      })) {
    delete device;
  }
  destroy(handle, allocator);
}

}  // namespace ringside
