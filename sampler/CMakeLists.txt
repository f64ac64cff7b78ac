ringside_sources(sources . base feed)
add_library(ringside_sampler STATIC ${sources})
target_link_libraries(ringside_sampler PUBLIC dep::fmt PRIVATE dep::spdlog)

# A linker drops what nothing refers to, so the catalogue is a list made from the names of sources/*.cpp.
ringside_sources(kinds sources)
ringside_sources(sensors sensors)
target_sources(ringside_sampler PRIVATE ${sensors} ${kinds} ${CMAKE_CURRENT_BINARY_DIR}/all_sources.cpp)
target_link_libraries(ringside_sampler PRIVATE dep::drm ${CMAKE_DL_LIBS})
list(TRANSFORM kinds REPLACE ".*/(.*)\\.cpp$" "\\1_source()")
list(JOIN kinds ", " calls)
file(CONFIGURE OUTPUT all_sources.cpp @ONLY CONTENT [[
#include "sampler/sensors/catalogue.hpp"
namespace ringside {
SourceKind @calls@;
std::vector<SourceKind> catalogue() { return {@calls@}; }
}
]])
