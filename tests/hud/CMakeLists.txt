ringside_suite(hud ringside_overlay dep::imgui)
