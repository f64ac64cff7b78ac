ringside_suite(sensors ringside_fake_machine dep::simdjson dep::drm)
target_compile_definitions(test_sensors PRIVATE COMPILER="${CMAKE_CXX_COMPILER}")
add_dependencies(test_sensors fake_nvml)
