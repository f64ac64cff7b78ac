add_subdirectory(settings)
add_subdirectory(control)
