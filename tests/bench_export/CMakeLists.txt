add_executable(bench_export main.cpp ../diagnosis/model_game.cpp)
target_link_libraries(bench_export PRIVATE ringside_capture ringside_test_support)
add_dependencies(bench_export ringside)
