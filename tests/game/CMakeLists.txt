# What test programs and benchmarks that play a game's part are made of.
add_library(ringside_test_stage STATIC stage.cpp window.cpp
  ${PROJECT_SOURCE_DIR}/tools/vulkan/instance.cpp ${PROJECT_SOURCE_DIR}/tools/vulkan/device.cpp)
target_link_libraries(ringside_test_stage PUBLIC ringside_vulkan dep::vulkan xcb)

ringside_sources(scenarios scenarios)
add_executable(game main.cpp scripted_clock.cpp ${scenarios})
target_link_libraries(game PRIVATE ringside_test_stage ${CMAKE_DL_LIBS})
ringside_shader(game ${CMAKE_CURRENT_SOURCE_DIR}/nothing.comp)
# So that its clock replaces the C library's for the layer and the driver too.
set_target_properties(game PROPERTIES ENABLE_EXPORTS ON)

# It replaces malloc, as the sanitizers do.
if(NOT RINGSIDE_SANITIZE)
  add_executable(quiet_game quiet_game.cpp)
  target_link_libraries(quiet_game PRIVATE ringside_test_stage ${CMAKE_DL_LIBS})
  set_target_properties(quiet_game PROPERTIES ENABLE_EXPORTS ON)
endif()
