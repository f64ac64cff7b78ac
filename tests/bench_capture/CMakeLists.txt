add_executable(bench_capture main.cpp ../capture/busy_game.cpp)
target_link_libraries(bench_capture PRIVATE ringside_test_support ringside_capture)
add_dependencies(bench_capture ringside)
