# The system's programs cannot load a layer that was built with a sanitizer.
if(RINGSIDE_LAYER_ONLY OR RINGSIDE_SANITIZE)
  return()
endif()
ringside_suite(programs ringside_test_rig)
