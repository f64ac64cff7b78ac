#include "layer/hooks/hooks.hpp"
#include "layer/hooks/state.hpp"

namespace ringside {
namespace {

// The create-info structs of Xlib, XCB and Wayland differ only in their last member. Declaring them here
// spares the layer those libraries' headers.
template <typename Window>
struct SurfaceInfo {
  VkStructureType type;
  const void* next;
  VkFlags flags;
  void* display;
  Window window;
};

template <typename Window>
GameWindow window_of(const SurfaceInfo<Window>& info) {
  if constexpr (std::is_pointer_v<Window>) {
    return {.wayland_display = info.display};
  } else {
    return {.x11_window = static_cast<std::uint32_t>(info.window)};
  }
}

template <auto next, typename Window>
VKAPI_ATTR VkResult VKAPI_CALL create_surface(VkInstance handle, const SurfaceInfo<Window>* info,
                                              const VkAllocationCallbacks* allocator, VkSurfaceKHR* surface) {
  const auto create = reinterpret_cast<decltype(&create_surface<next, Window>)>(instance_of(handle).*next);
  const VkResult result = create(handle, info, allocator, surface);
  if (result != VK_SUCCESS) return result;
  quietly([&] {
    const auto session = Session::get();
    if (session && session->controls) session->controls->watch(bits_of(*surface), window_of(*info));
  });
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_surface(VkInstance handle, VkSurfaceKHR surface,
                                           const VkAllocationCallbacks* allocator) {
  quietly([&] {
    const auto session = Session::existing();
    if (session && session->controls) session->controls->forget(bits_of(surface));
  });
  instance_of(handle).DestroySurfaceKHR(handle, surface, allocator);
}

}  // namespace

Hooks surface_hooks() {
  static const Hook hooks[] = {
      {"vkCreateXlibSurfaceKHR", create_surface<&Instance::CreateXlibSurfaceKHR, unsigned long>},
      {"vkCreateXcbSurfaceKHR", create_surface<&Instance::CreateXcbSurfaceKHR, std::uint32_t>},
      {"vkCreateWaylandSurfaceKHR", create_surface<&Instance::CreateWaylandSurfaceKHR, void*>},
      {"vkDestroySurfaceKHR", destroy_surface}};
  return hooks;
}

}  // namespace ringside
