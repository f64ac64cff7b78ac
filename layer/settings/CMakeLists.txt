ringside_sources(sources .)
add_library(ringside_settings STATIC ${sources})
target_link_libraries(ringside_settings PUBLIC ringside_sampler PRIVATE dep::inih)
