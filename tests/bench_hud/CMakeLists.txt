add_executable(bench_hud bench_hud.cpp)
target_link_libraries(bench_hud PRIVATE ringside_overlay)
