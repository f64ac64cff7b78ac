#pragma once

#include "sampler/metric.hpp"

// Metrics that several sources measure, or that the HUD and reports pick out by name.
namespace ringside::metrics {

inline constexpr Metric gpu_busy{"gpu.busy", "Busy", "%", "Share of time in which the GPU was working."};
inline constexpr Metric gpu_clock{"gpu.clock", "Clock", "MHz", "Actual graphics clock."};
inline constexpr Metric gpu_power{"gpu.power", "Power", "W", "Power drawn by the GPU."};
inline constexpr Metric gpu_energy{"gpu.energy", "Energy", "J",
                                   "Energy used since the first reading, from a hardware counter."};
inline constexpr Metric gpu_temperature{"gpu.temperature", "Temperature", "°C", "Temperature of the GPU."};
inline constexpr Metric gpu_memory_used{"gpu.memory_used", "Memory used", "B", "Video memory in use."};
inline constexpr Metric gpu_memory_total{"gpu.memory_total", "Memory size", "B", "Size of video memory."};
inline constexpr Metric gpu_throttled{"gpu.throttled", "Throttled", "",
                                      "1 while the limit named by the instance holds the clock down."};

// The instance is the engine: render, compute, copy, video, video-enhance, or the driver's own name.
inline constexpr Metric engine_busy{"engine.busy", "Busy", "%",
                                    "Share of time in which the engine was working."};
inline constexpr Metric engine_wait{"engine.wait", "Wait", "%",
                                    "Share of time in which the engine waited for a display event."};
inline constexpr Metric engine_sema{"engine.sema", "Sema", "%",
                                    "Share of time in which the engine waited on a semaphore."};
inline constexpr Metric engine_queued{"engine.queued", "Queued", "",
                                      "Mean number of jobs waiting for their dependencies."};
inline constexpr Metric engine_runnable{"engine.runnable", "Runnable", "",
                                        "Mean number of jobs ready and waiting for the engine."};
inline constexpr Metric engine_waiting{"engine.waiting", "Queued + runnable", "",
                                       "Queued plus runnable, where the kernel cannot tell them apart."};
inline constexpr Metric engine_running{"engine.running", "Running", "",
                                       "Mean number of jobs handed to the engine and not yet finished."};
inline constexpr Metric engine_in_flight{
    "engine.in_flight", "In flight", "",
    "All three depths together, where the kernel cannot tell them apart."};

inline constexpr Metric cpu_load{"cpu.load", "CPU", "%", "Mean load of all CPU cores."};
inline constexpr Metric cpu_busiest_core{"cpu.busiest_core", "Busiest core", "%",
                                         "Load of the busiest core."};
inline constexpr Metric cpu_temperature{"cpu.temperature", "CPU temperature", "°C",
                                        "Temperature of the CPU."};
inline constexpr Metric ram_used{"ram.used", "RAM used", "B", "System memory in use."};
inline constexpr Metric game_memory{"game.memory", "Game memory", "B", "Resident memory of the game."};

// Intel OA metrics are named "oa.<symbol>", with the metric set as the instance.
inline constexpr std::string_view oa_prefix = "oa.";

}  // namespace ringside::metrics
