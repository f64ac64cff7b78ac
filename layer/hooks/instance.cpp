#include "layer/hooks/extension_list.hpp"
#include "layer/hooks/hooks.hpp"
#include "layer/hooks/state.hpp"

namespace ringside {
namespace {

void load_functions(Instance& instance) {
  const auto load = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(instance.next(instance.handle, name));
  };
#define RINGSIDE_LOAD(name) load(instance.name, "vk" #name)
  RINGSIDE_LOAD(DestroyInstance);
  RINGSIDE_LOAD(EnumerateDeviceExtensionProperties);
  RINGSIDE_LOAD(GetPhysicalDeviceProperties);
  RINGSIDE_LOAD(GetPhysicalDeviceMemoryProperties);
  RINGSIDE_LOAD(GetPhysicalDeviceQueueFamilyProperties);
  RINGSIDE_LOAD(GetPhysicalDeviceCalibrateableTimeDomainsEXT);
  RINGSIDE_LOAD(GetPhysicalDeviceSurfaceCapabilitiesKHR);
  RINGSIDE_LOAD(DestroySurfaceKHR);
  RINGSIDE_LOAD(CreateXlibSurfaceKHR);
  RINGSIDE_LOAD(CreateXcbSurfaceKHR);
  RINGSIDE_LOAD(CreateWaylandSurfaceKHR);
#undef RINGSIDE_LOAD
  load(instance.GetPhysicalDeviceProperties2, instance.api_version < VK_API_VERSION_1_1
                                                  ? "vkGetPhysicalDeviceProperties2KHR"
                                                  : "vkGetPhysicalDeviceProperties2");
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  const std::unique_ptr<Instance> instance(instances.remove(dispatch_key(handle)));
  Session::instance_destroyed();
  instance->DestroyInstance(handle, allocator);
}

}  // namespace

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) try {
  auto* link = loader_link<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  auto instance = std::make_unique<Instance>();
  instance->next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  if (const VkApplicationInfo* application = info->pApplicationInfo) {
    instance->api_version = std::max(application->apiVersion, VK_API_VERSION_1_0);
    if (application->pEngineName != nullptr) instance->engine = application->pEngineName;
  }
  // The device extensions that timing needs depend on this one. The loader provides it whatever the driver.
  VkInstanceCreateInfo edited = *info;
  ExtensionList extensions(edited);
  if (instance->api_version < VK_API_VERSION_1_1)
    extensions.add(VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
  extensions.put_in(edited);

  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const auto create =
      reinterpret_cast<PFN_vkCreateInstance>(instance->next(VK_NULL_HANDLE, "vkCreateInstance"));
  const VkResult result = create(&edited, allocator, handle);
  if (result != VK_SUCCESS) return result;
  instance->handle = *handle;
  load_functions(*instance);
  instances.insert(dispatch_key(*handle), instance.release());
  Session::instance_created();
  return result;
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;  // without its state we could not even forward the game's calls
}

Hooks instance_hooks() {
  static const Hook hooks[] = {{"vkDestroyInstance", destroy_instance}};
  return hooks;
}

}  // namespace ringside
