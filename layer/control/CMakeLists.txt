# The window systems' libraries are loaded at run time; only their headers are needed here.
ringside_sources(sources .)
add_library(ringside_control STATIC ${sources})
target_link_libraries(ringside_control PUBLIC ringside_settings PRIVATE ${CMAKE_DL_LIBS})
