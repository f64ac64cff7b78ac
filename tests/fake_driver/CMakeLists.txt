ringside_sources(sources .)
add_library(fake_driver MODULE ${sources})
target_link_libraries(fake_driver PRIVATE ringside_sampler dep::vulkan_headers ${CMAKE_DL_LIBS})
file(GENERATE OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/fake_driver.json CONTENT [[
{"file_format_version": "1.0.0", "ICD": {"library_path": "$<TARGET_FILE:fake_driver>", "api_version": "1.3.0"}}
]])
target_link_options(fake_driver PRIVATE LINKER:-z,nodelete)  # so that a leak report can name it
