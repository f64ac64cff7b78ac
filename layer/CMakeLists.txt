add_subdirectory(settings)
add_subdirectory(control)

include(${PROJECT_SOURCE_DIR}/cmake/StructSizes.cmake)
ringside_write_struct_sizes(${vulkan_headers_INCLUDE}/vulkan/vulkan_core.h ${CMAKE_CURRENT_BINARY_DIR}/struct_sizes.inc)

ringside_sources(sources loader timing compositing session)
add_library(ringside_layer_parts STATIC ${sources})
target_include_directories(ringside_layer_parts PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
ringside_shader(ringside_layer_parts stamp.vert)
target_link_libraries(ringside_layer_parts PUBLIC ringside_control ringside_capture ringside_overlay ringside_vulkan)

ringside_sources(hooks hooks)
add_library(ringside_layer MODULE ${hooks})
target_link_libraries(ringside_layer PRIVATE ringside_layer_parts)
# nodelete: a sensor's thread may still be stuck in a read when the loader unloads its layers.
target_link_options(ringside_layer PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:--as-needed)
if(NOT RINGSIDE_SANITIZE)
  target_sources(ringside_layer PRIVATE unwinding.cpp)
  target_link_options(ringside_layer PRIVATE
    -static-libstdc++ -static-libgcc LINKER:--no-undefined LINKER:--wrap=__gxx_personality_v0)
endif()

add_executable(ringside_probe probe.cpp)
target_link_libraries(ringside_probe PRIVATE dep::vulkan_headers ${CMAKE_DL_LIBS})

set(folder ${RINGSIDE_TREE}/lib/ringside/${RINGSIDE_ARCH})
set_target_properties(ringside_layer PROPERTIES OUTPUT_NAME ringside LIBRARY_OUTPUT_DIRECTORY ${folder})
set_target_properties(ringside_probe PROPERTIES OUTPUT_NAME ringside-probe RUNTIME_OUTPUT_DIRECTORY ${folder})
math(EXPR bits "${CMAKE_SIZEOF_VOID_P} * 8")
configure_file(manifest.json.in ${RINGSIDE_TREE}/share/vulkan/implicit_layer.d/ringside.${RINGSIDE_ARCH}.json @ONLY)
