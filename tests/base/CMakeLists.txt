ringside_suite(base)
