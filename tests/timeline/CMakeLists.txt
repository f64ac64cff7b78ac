ringside_suite(timeline)
