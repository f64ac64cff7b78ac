add_executable(bench_game game.cpp bare_loop.cpp)
target_link_libraries(bench_game PRIVATE ringside_test_stage ringside_layer_parts)

add_executable(bench_layer main.cpp contest.cpp)
target_link_libraries(bench_layer PRIVATE ringside_test_rig)
add_dependencies(bench_layer bench_game)
