ringside_suite(diagnosis_e2e ringside_test_rig dep::simdjson)
# Its games run in real time.
set_tests_properties(diagnosis_e2e PROPERTIES RUN_SERIAL ON)
