set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)

ringside_sources(sources support)
add_library(ringside_test_support STATIC ${sources})
target_link_libraries(ringside_test_support PUBLIC ringside_sampler dep::doctest)
target_compile_definitions(ringside_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_TREE=\"${PROJECT_SOURCE_DIR}\";PRODUCT_TREE=\"${RINGSIDE_TREE}\";TEST_TREE=\"${CMAKE_CURRENT_BINARY_DIR}\"")

# Makes the current folder's .cpp files one doctest program, test_<name>, linked with the other arguments.
function(ringside_suite name)
  ringside_sources(sources .)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE ringside_test_support ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200)
endfunction()

# Each subfolder with a CMakeLists.txt is a suite, a fake or a benchmark.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
if(RINGSIDE_SANITIZE)
  list(FILTER folders EXCLUDE REGEX "/bench_[a-z]+$")
endif()
if(RINGSIDE_LAYER_ONLY)
  # The 64-bit suites run these programs as 32-bit games.
  set(folders fake_driver game shim)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
