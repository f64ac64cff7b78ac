# A sanitizer's build is not what gets installed.
if(RINGSIDE_LAYER_ONLY OR RINGSIDE_SANITIZE)
  return()
endif()
ringside_suite(install ringside_settings)
