ringside_suite(diagnosis_e2e ringside_test_rig ringside_fake_machine dep::simdjson)
# Its games run in real time.
set_tests_properties(diagnosis_e2e PROPERTIES RUN_SERIAL ON)

# For MangoHud, which would call into the traps that the full test game exports as spdlog and ImGui.
add_executable(paced_game ../game/main.cpp ../game/scripted_clock.cpp ../game/scenarios/paced.cpp)
target_link_libraries(paced_game PRIVATE ringside_test_stage ${CMAKE_DL_LIBS})
add_dependencies(test_diagnosis_e2e paced_game)
