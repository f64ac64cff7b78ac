# Links `file` into `target`. C++ reaches it by declaring, at global scope:
#   std::string_view embedded_<name>();
function(ringside_embed target name file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
asm(".pushsection .rodata\n.balign 8\n@name@_begin:\n.incbin \"@file@\"\n@name@_end:\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char @name@_begin[], @name@_end[];
std::string_view embedded_@name@() { return {@name@_begin, @name@_end}; }
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  target_sources(${target} PRIVATE ${source})
endfunction()
