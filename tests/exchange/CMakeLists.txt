ringside_suite(exchange ringside_analysis dep::simdjson)
add_dependencies(test_exchange ringside)
