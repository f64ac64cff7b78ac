# Installs Ringside's licence, and the notice of everything that is built into it or bundled with it, as the
# system's own package of that library has it.
set(notices share/doc/ringside/licenses)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/ringside RENAME copyright)
install(FILES NOTICES.md DESTINATION ${notices})

function(install_notices component)
  foreach(package IN LISTS ARGN)
    set(notice /usr/share/doc/${package}/copyright)
    if(EXISTS ${notice})
      file(REAL_PATH ${notice} notice)
      install(FILES ${notice} DESTINATION ${notices} RENAME ${package}.txt COMPONENT ${component})
    else()
      message(STATUS "No licence notice for ${package}: add it to ${notices} before passing a package on")
    endif()
  endforeach()
endfunction()

install_notices(ringside fonts-jetbrains-mono libcli11-dev libdrm-dev libfmt-dev libinih-dev
  libsimdjson-dev libspdlog-dev libstb-dev libzstd-dev nlohmann-json3-dev)
if(NOT TARGET imgui)
  install_notices(ringside libimgui-dev)
endif()
install_notices(unpackaged libglfw3-dev libtracecmd-dev libtraceevent-dev libtracefs-dev)
# The notices refer to these, which only Debian's relatives have in that place.
install(FILES /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/LGPL-2.1
  DESTINATION ${notices} COMPONENT unpackaged OPTIONAL)
