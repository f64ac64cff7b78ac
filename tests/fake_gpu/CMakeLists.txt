# A machine with a scripted GPU: sysfs files that bubblewrap puts in place, and a preloaded library that
# plays the kernel. That library also goes into programs that have no sanitizer.
ringside_sources(kernel kernel)
add_library(fake_gpu_kernel MODULE ${kernel})
target_link_libraries(fake_gpu_kernel PRIVATE dep::drm ${CMAKE_DL_LIBS})
target_compile_options(fake_gpu_kernel PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(fake_gpu_kernel PRIVATE -fno-sanitize=all)

ringside_sources(sources .)
add_library(ringside_fake_gpu STATIC ${sources})
target_link_libraries(ringside_fake_gpu PUBLIC ringside_test_support)
add_dependencies(ringside_fake_gpu fake_gpu_kernel ringside ringside-service)
