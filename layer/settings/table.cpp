#include "layer/settings/table.hpp"

namespace ringside {
namespace {

constexpr std::string_view positions[] = {"top-left",    "top-center",    "top-right",
                                          "bottom-left", "bottom-center", "bottom-right"};
constexpr std::string_view color_spaces[] = {"auto", "srgb", "hdr10", "scrgb"};
constexpr std::string_view recorder_modes[] = {"on", "always", "off"};
constexpr std::string_view client_orders[] = {"runtime", "total-runtime", "pid", "client-id"};
constexpr std::string_view details[] = {"sampled", "full"};

constexpr Setting table[] = {
    {"HUD", "visible", "Whether the HUD shows when the game starts.",
     [](Settings& s) -> Field { return &s.visible; }},
    {"HUD", "preset", "Which panels the HUD starts with.",
     [](Settings& s) -> Field { return Choice(s.hud.preset, preset_names); }},
    {"HUD", "position", "Where the HUD sits.",
     [](Settings& s) -> Field { return Choice(s.position, positions); }},
    {"HUD", "scale", "Multiplies the HUD's size, which already follows the window's.",
     [](Settings& s) -> Field {
       return Number{&s.hud.scale, 0.5F, 4};
     }},
    {"HUD", "opacity", "How solid the HUD's background is.",
     [](Settings& s) -> Field {
       return Number{&s.hud.opacity, 0, 1};
     }},
    {"HUD", "color_space", "How the HUD's colours are encoded. Set it if the HUD glares or looks washed out.",
     [](Settings& s) -> Field { return Choice(s.color_space, color_spaces); }},
    {"HUD", "hdr_white", "The brightness of the HUD's white in an HDR game, in nits.",
     [](Settings& s) -> Field {
       return Number{&s.hdr_white, 10, 10'000};
     }},

    {"Panels", "timeline_frames", "How many frames the timeline shows.",
     [](Settings& s) -> Field {
       return Count{&s.hud.timeline_frames, 1, 16};
     }},
    {"Panels", "clients_by_process", "Merges a process's GPU clients into one row.",
     [](Settings& s) -> Field { return &s.hud.clients.by_process; }},
    {"Panels", "clients_hide_idle", "Leaves out clients that are not using the GPU.",
     [](Settings& s) -> Field { return &s.hud.clients.hide_idle; }},
    {"Panels", "clients_numbers", "Writes the percentage on each client's bars.",
     [](Settings& s) -> Field { return &s.hud.clients.numbers_on_bars; }},
    {"Panels", "clients_order", "What the clients are sorted by.",
     [](Settings& s) -> Field { return Choice(s.hud.clients.order, client_orders); }},

    {"Captures", "capture", "Records to this file from the first frame.",
     [](Settings& s) -> Field { return Path{&s.capture}; }},
    {"Captures", "capture_folder", "Where captures go. Empty means $XDG_DATA_HOME/ringside/captures.",
     [](Settings& s) -> Field { return Path{&s.capture_folder}; }},
    {"Captures", "capture_delay", "How long a capture waits before it starts.",
     [](Settings& s) -> Field { return Duration{&s.capture_delay}; }},
    {"Captures", "capture_duration", "How long a capture lasts. 0 records until it is stopped.",
     [](Settings& s) -> Field { return Duration{&s.capture_duration}; }},
    {"Captures", "recorder",
     "The flight recorder keeps the last 30 s. While the HUD is hidden it keeps only frame times, unless "
     "this is always.",
     [](Settings& s) -> Field { return Choice(s.recorder, recorder_modes); }},

    {"Measuring", "detail",
     "With sampled, a share of the frames is measured when measuring all would slow the game down.",
     [](Settings& s) -> Field { return Choice(s.detail, details); }},
    {"Measuring", "slow_sensors", "Also reads the sensors that can make a game stutter.",
     [](Settings& s) -> Field { return &s.sensors.slow_sensors; }},
    {"Measuring", "oa", "The set of Intel OA counters to show, such as RenderBasic. Needs the service.",
     [](Settings& s) -> Field { return Word{&s.sensors.oa_set}; }},
    {"Measuring", "oa_metrics", "Which of that set's metrics to show, such as GpuBusy, EuActive.",
     [](Settings& s) -> Field { return &s.sensors.oa_metrics; }},

    {"Hotkeys", "hotkey_hud", "Shows or hides the HUD.", [](Settings& s) -> Field { return &s.hotkeys.hud; }},
    {"Hotkeys", "hotkey_capture", "Starts or stops a capture.",
     [](Settings& s) -> Field { return &s.hotkeys.capture; }},
    {"Hotkeys", "hotkey_preset", "Steps to the next preset.",
     [](Settings& s) -> Field { return &s.hotkeys.preset; }},
    {"Hotkeys", "hotkey_save", "Saves the last 30 s.", [](Settings& s) -> Field { return &s.hotkeys.save; }},
    {"Hotkeys", "hotkey_freeze", "Freezes or releases the timeline.",
     [](Settings& s) -> Field { return &s.hotkeys.freeze; }},

    {"Programs to leave alone", "ignore", "Programs that get no HUD. Setting it replaces the whole list.",
     [](Settings& s) -> Field { return &s.ignore; }},
    {"Programs to leave alone", "also_ignore", "More programs that get no HUD.",
     [](Settings& s) -> Field { return &s.also_ignore; }},

    {"Format", "version", "The version of the file's format. A file without it is version 1.",
     [](Settings& s) -> Field {
       return Count{&s.version, 1, 1000};
     }},
};

}  // namespace

std::span<const Setting> setting_table() { return table; }

}  // namespace ringside
