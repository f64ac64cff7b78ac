ringside_sources(sources . base)
add_library(ringside_sampler STATIC ${sources})
target_link_libraries(ringside_sampler PUBLIC dep::fmt PRIVATE dep::spdlog)
