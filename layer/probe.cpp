// Says whether this architecture's Vulkan loader loads the layer, for `ringside doctor`.
#include <dlfcn.h>
#include <link.h>
#include <vulkan/vulkan_core.h>

#include <cstdio>
#include <cstring>

namespace {

int fail(const char* reason) {
  std::puts(reason);
  return 1;
}

int is_the_layer(dl_phdr_info* library, std::size_t /*size*/, void* /*context*/) {
  return std::strstr(library->dlpi_name, "/libringside.so") != nullptr ? 1 : 0;
}

}  // namespace

int main() {
  void* const loader = dlopen("libvulkan.so.1", RTLD_NOW);
  if (loader == nullptr)
    return fail("the Vulkan loader (libvulkan.so.1) is not installed for this architecture");
  const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  VkInstance instance = VK_NULL_HANDLE;
  if (reinterpret_cast<PFN_vkCreateInstance>(dlsym(loader, "vkCreateInstance"))(&info, nullptr, &instance) !=
      VK_SUCCESS) {
    return fail("Vulkan does not start: is a driver installed for this architecture?");
  }
  const bool loaded = dl_iterate_phdr(is_the_layer, nullptr) != 0;
  reinterpret_cast<PFN_vkDestroyInstance>(dlsym(loader, "vkDestroyInstance"))(instance, nullptr);
  return loaded ? 0 : fail("the loader did not load it: VK_LOADER_DEBUG=layer shows why");
}
