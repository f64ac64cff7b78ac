ringside_sources(sources . panels)
add_library(ringside_overlay STATIC ${sources})
target_link_libraries(ringside_overlay PUBLIC ringside_sampler PRIVATE dep::imgui)
# Distributions build ImGui with its assertions on; see imgui_guard.hpp.
target_link_options(ringside_overlay INTERFACE LINKER:--wrap=__assert_fail)

# JetBrains Mono, (c) JetBrains s.r.o., under the SIL Open Font License 1.1 (Apache 2.0 in early releases).
find_file(RINGSIDE_FONT NAMES JetBrainsMono-SemiBold.ttf JetBrainsMono-SemiBold.otf
  PATHS /usr/share/fonts /usr/local/share/fonts
  PATH_SUFFIXES truetype/jetbrains-mono jetbrains-mono jetbrains-mono-fonts TTF truetype
  NO_CMAKE_FIND_ROOT_PATH REQUIRED)
ringside_embed(ringside_overlay hud_font ${RINGSIDE_FONT})
add_subdirectory(vulkan)
