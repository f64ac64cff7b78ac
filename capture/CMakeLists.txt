# What runs inside games: the writer, the recorder and the diagnosis.
ringside_sources(sources . diagnosis record)
add_library(ringside_capture STATIC ${sources})
target_link_libraries(ringside_capture PUBLIC ringside_sampler PRIVATE dep::zstd)

if(RINGSIDE_LAYER_ONLY)
  return()
endif()

# What the tools do with a file afterwards.
ringside_sources(sources read import export report compare)
add_library(ringside_analysis STATIC ${sources})
target_link_libraries(ringside_analysis PUBLIC ringside_capture PRIVATE dep::zstd dep::simdjson dep::json)
ringside_embed(ringside_analysis report_style ${CMAKE_CURRENT_SOURCE_DIR}/report/page/style.css)
ringside_embed(ringside_analysis report_script ${CMAKE_CURRENT_SOURCE_DIR}/report/page/plots.js)
