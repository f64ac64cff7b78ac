ringside_suite(service ringside_tools ringside_overlay ringside_fake_gpu dep::imgui)
target_sources(test_service PRIVATE ../hud/reading.cpp)
