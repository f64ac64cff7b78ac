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

// A GPU's main reading has no instance. Others name their place: "junction", "memory", or "gt1" for a
// further Intel GT.
inline constexpr Metric gpu_clock_requested{"gpu.clock_requested", "Requested clock", "MHz",
                                            "Graphics clock that the driver asked for."};
inline constexpr Metric gpu_memory_clock{"gpu.memory_clock", "Memory clock", "MHz", "Clock of video memory."};
inline constexpr Metric gpu_memory_busy{"gpu.memory_busy", "Memory busy", "%",
                                        "Share of time in which video memory was being read or written."};
inline constexpr Metric gpu_power_limit{"gpu.power_limit", "Power limit", "W", "Sustained power allowed."};
inline constexpr Metric gpu_voltage{"gpu.voltage", "Voltage", "mV", "Voltage of the graphics core."};
inline constexpr Metric gpu_fan{"gpu.fan", "Fan", "RPM", "Speed of the GPU's fan."};
inline constexpr Metric gpu_rc6{"gpu.rc6", "RC6", "%", "Share of time in which the GPU was powered down."};
inline constexpr Metric gpu_interrupts{"gpu.interrupts", "Interrupts", "/s", "Interrupts raised by the GPU."};
inline constexpr Metric gpu_suspended{"gpu.suspended", "Suspended", "",
                                      "1 while the GPU is suspended, when nothing else of it is read."};
inline constexpr Metric pcie_received{"pcie.received", "PCIe in", "B/s", "PCIe traffic into the GPU."};
inline constexpr Metric pcie_sent{"pcie.sent", "PCIe out", "B/s", "PCIe traffic out of the GPU."};
inline constexpr Metric ecc_corrected{"ecc.corrected", "ECC corrected", "",
                                      "Memory errors corrected since the driver was loaded."};
inline constexpr Metric ecc_uncorrected{"ecc.uncorrected", "ECC uncorrected", "",
                                        "Memory errors not corrected since the driver was loaded."};

// The instance is the engine: render, compute, copy, video, video-enhance, or the driver's own name.
// That is a whole class, averaged over its members. One member is "video/1".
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
inline constexpr Metric cpu_power{"cpu.power", "Package power", "W",
                                  "Power drawn by the CPU package, an integrated GPU included."};
inline constexpr Metric ram_total{"ram.total", "RAM size", "B", "Size of system memory."};
inline constexpr Metric ram_reads{"ram.reads", "RAM reads", "B/s", "Reads from system memory, by anything."};
inline constexpr Metric ram_writes{"ram.writes", "RAM writes", "B/s",
                                   "Writes to system memory, by anything."};
inline constexpr Metric game_memory{"game.memory", "Game memory", "B", "Resident memory of the game."};

// Intel OA metrics are named "oa.<symbol>", with the metric set as the instance.
inline constexpr std::string_view oa_prefix = "oa.";
inline constexpr Metric oa_counters{"oa.counters", "OA counters", "",
                                    "Stands in for the chosen Intel OA metrics while they cannot be read."};
// Their totals over one frame's GPU work, stamped with the frame's end; and between the two marks that the
// instance names.
inline constexpr std::string_view oa_frame_prefix = "oa_frame.", oa_range_prefix = "oa_range.";
inline bool is_oa_range(const Series& series) {
  return series.name.starts_with(oa_frame_prefix) || series.name.starts_with(oa_range_prefix);
}

}  // namespace ringside::metrics
