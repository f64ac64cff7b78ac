# The tools' logic, which the unit tests link too. Each subfolder but commands/ is one tool's.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")

ringside_sources(commands commands)
list(TRANSFORM commands REPLACE ".*/(.*)\\.cpp$" "\\1_command()")
list(JOIN commands ", " calls)
file(CONFIGURE OUTPUT all_commands.cpp @ONLY CONTENT [[
#include "tools/command.hpp"
namespace ringside::tools {
Command @calls@;
std::vector<Command> all_commands() { return {@calls@}; }
}
]])

add_library(ringside_tools STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/all_commands.cpp)
target_link_libraries(ringside_tools PUBLIC ringside_analysis)
target_link_libraries(ringside_tools PRIVATE dep::cli11)
target_link_libraries(ringside_tools PRIVATE dep::ncurses dep::simdjson)
target_link_libraries(ringside_tools PUBLIC ringside_control)

target_link_libraries(ringside_tools PUBLIC ringside_vulkan dep::vulkan)

target_link_libraries(ringside_tools PUBLIC ringside_overlay PRIVATE dep::glfw dep::stb dep::xcb_client dep::zstd)
ringside_shader(ringside_tools planet.frag)

add_executable(ringside main.cpp)
target_link_libraries(ringside PRIVATE ringside_tools)

target_link_libraries(ringside_tools PRIVATE dep::drm dep::tracecmd dep::tracefs dep::traceevent)
add_executable(ringside-service service/main.cpp)
target_link_libraries(ringside-service PRIVATE ringside_tools)
target_link_options(ringside-service PRIVATE LINKER:--as-needed LINKER:-z,relro,-z,now)
