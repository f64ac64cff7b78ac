ringside_sources(sources .)
add_library(shim MODULE ${sources})
target_link_libraries(shim PRIVATE ringside_vulkan)
target_link_options(shim PRIVATE LINKER:-z,nodelete)  # so that a leak report can name it

set(level upper)
set(extras [["disable_environment": {"DISABLE_SHIM": "1"}]])
file(READ manifest.json.in template)
string(CONFIGURE "${template}" manifest @ONLY)
file(GENERATE OUTPUT upper/vulkan/implicit_layer.d/shim.json CONTENT "${manifest}")

set(level lower)
set(extras [["instance_extensions": [{"name": "VK_EXT_headless_surface", "spec_version": "1"},
  {"name": "VK_EXT_swapchain_colorspace", "spec_version": "4"}] ]])
string(CONFIGURE "${template}" manifest @ONLY)
file(GENERATE OUTPUT lower/shim.json CONTENT "${manifest}")
