#pragma once

#include <array>

#include "sampler/common_metrics.hpp"
#include "sampler/records.hpp"

// The columns of the layouts that are both read and written.
namespace ringside {

struct MangoHudSensor {
  std::string_view column;
  Metric metric;
  Scope scope = Scope::gpu;
  double factor = 1;  // from the log's unit to the metric's
};

inline constexpr double gibibyte = 1 << 30;

// In the order of the log, between `frametime` and `elapsed`.
inline constexpr std::array<MangoHudSensor, 13> mangohud_sensors{{
    {"cpu_load", metrics::cpu_load, Scope::system},
    {"cpu_power", metrics::cpu_power, Scope::system},
    {"gpu_load", metrics::gpu_busy},
    {"cpu_temp", metrics::cpu_temperature, Scope::system},
    {"gpu_temp", metrics::gpu_temperature},
    {"gpu_core_clock", metrics::gpu_clock},
    {"gpu_mem_clock", metrics::gpu_memory_clock},
    {"gpu_vram_used", metrics::gpu_memory_used, Scope::gpu, gibibyte},
    {"gpu_power", metrics::gpu_power},
    {"ram_used", metrics::ram_used, Scope::system, gibibyte},
    {"swap_used", {"swap.used", "Swap used", "B", "Swap space in use."}, Scope::system, gibibyte},
    {"process_rss", metrics::game_memory, Scope::game, gibibyte},
    {"cpu_mhz", {"cpu.clock", "CPU clock", "MHz", "Clock of the fastest core."}, Scope::system},
}};

struct FrameColumn {
  std::string_view name;
  Nanos Frame::*field;
  bool is_moment = false;  // counted from the frame's begin
};

// Of the plain CSV, after `frame,time_s,frame_time_ms`.
inline constexpr std::array<FrameColumn, 10> plain_frame_columns{{
    {"thread_cpu_ms", &Frame::thread_cpu},
    {"in_present_ms", &Frame::in_present},
    {"in_acquire_ms", &Frame::in_acquire},
    {"gpu_busy_ms", &Frame::gpu_busy},
    {"external_wait_ms", &Frame::external_wait},
    {"first_submit_ms", &Frame::first_submit, true},
    {"gpu_begin_ms", &Frame::gpu_begin, true},
    {"gpu_end_ms", &Frame::gpu_end, true},
    {"ringside_cpu_ms", &Frame::own_cpu},
    {"ringside_gpu_ms", &Frame::hud_gpu},
}};

}  // namespace ringside
