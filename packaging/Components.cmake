# CPack reads this once for each kind of package.
set(components ringside)
if(NOT CPACK_GENERATOR STREQUAL DEB)
  list(APPEND components unpackaged bundled)
endif()
set(CPACK_INSTALL_CMAKE_PROJECTS "")
foreach(component IN LISTS components)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_RINGSIDE_BUILD} ringside ${component} /)
endforeach()
