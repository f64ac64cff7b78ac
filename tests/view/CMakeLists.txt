ringside_suite(view ringside_tools dep::stb)
add_dependencies(test_view ringside ringside_layer)
