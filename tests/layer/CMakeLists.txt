# For every suite that runs a program under the layer.
add_library(ringside_test_rig STATIC rig.cpp check_clean.cpp)
target_link_libraries(ringside_test_rig PUBLIC ringside_test_support ringside_analysis)
add_dependencies(ringside_test_rig ringside ringside_layer fake_driver game)

add_subdirectory(suite)
