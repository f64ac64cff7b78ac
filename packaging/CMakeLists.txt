# The build tree is laid out like an installation, and nothing in it names a prefix, so it can go anywhere.
# Components: `ringside` is in every kind of installation, `unpackaged` wherever no package manager is, and
# `bundled` only in the tarball.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME ringside)
set(share ${RINGSIDE_TREE}/share)

ringside_sources(sources pages)
add_executable(ringside-pages ${sources})
target_link_libraries(ringside-pages PRIVATE ringside_tools)
set_target_properties(ringside-pages PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(TARGET ringside-pages POST_BUILD COMMAND ringside-pages ${share})
add_custom_target(pages COMMENT "Updating the generated pages in docs/"
  COMMAND ${CMAKE_COMMAND} -E copy commands.md metrics.md settings.md ${PROJECT_SOURCE_DIR}/docs
  WORKING_DIRECTORY ${share}/doc/ringside)
add_dependencies(pages ringside-pages)

set(programs ringside)
if(TARGET ringside-service)
  list(APPEND programs ringside-service)
endif()
# An RPATH, unlike a RUNPATH, also serves the bundled libraries' own needs.
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/ringside/bundled")
foreach(program IN LISTS programs)
  target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
endforeach()
install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET needed RUNTIME DESTINATION bin)
install(DIRECTORY ${RINGSIDE_TREE}/lib/ringside DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${share}/ DESTINATION share)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/ringside
  REGEX "/(commands|metrics|settings)\\.md$" EXCLUDE PATTERN take-screenshots EXCLUDE)
install(DIRECTORY systemd/ DESTINATION lib/systemd/system OPTIONAL FILES_MATCHING REGEX "\\.(service|socket)$")
install(FILES systemd/ringside.sysusers DESTINATION lib/sysusers.d RENAME ringside.conf OPTIONAL)

install(PROGRAMS uninstall DESTINATION lib/ringside COMPONENT unpackaged)

# Libraries that a gaming machine may lack, or have under another version.
install(RUNTIME_DEPENDENCY_SET needed DESTINATION lib/ringside/bundled COMPONENT bundled EXCLUDE_FROM_ALL
  PRE_INCLUDE_REGEXES "^lib(simdjson|glfw|trace)" PRE_EXCLUDE_REGEXES ".*")

include(Notices.cmake)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Ringside project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "see-through HUD for Vulkan games")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Shows what each GPU engine is doing and what is waiting for it, and says why\na frame was slow.")
set(CPACK_PACKAGE_FILE_NAME ringside-${PROJECT_VERSION}-${RINGSIDE_ARCH})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libxkbcommon0)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS intel-gpu-tools)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/postinst ${CMAKE_CURRENT_SOURCE_DIR}/debian/prerm)
set(CPACK_STRIP_FILES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/Components.cmake)
set(CPACK_RINGSIDE_BUILD ${PROJECT_BINARY_DIR})
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
