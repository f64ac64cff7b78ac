#pragma once

#include <array>

#include "capture/read/importer.hpp"
#include "sampler/common_metrics.hpp"

// intel_gpu_top's names for things, which `report` reads and `top` writes.
namespace ringside::intel_gpu_top {

inline constexpr double mebibyte = 1 << 20;

struct Counter {
  std::string_view group, key, unit;  // in JSON
  std::string_view heading, column;   // in CSV: "Freq", "MHz req". A GT's number goes between them.
  Metric metric;
  Scope scope = Scope::gpu;
  double factor = 1;  // from its unit to the metric's
  bool per_gt = false;
};

inline constexpr std::array<Counter, 8> counters{{
    {"frequency", "requested", "MHz", "Freq", "MHz req", metrics::gpu_clock_requested, Scope::gpu, 1, true},
    {"frequency", "actual", "MHz", "Freq", "MHz act", metrics::gpu_clock, Scope::gpu, 1, true},
    {"interrupts", "count", "irq/s", "IRQ", "/s", metrics::gpu_interrupts},
    {"rc6", "value", "%", "RC6", "%", metrics::gpu_rc6, Scope::gpu, 1, true},
    {"power", "GPU", "W", "Power", "W gpu", metrics::gpu_power},
    {"power", "Package", "W", "Power", "W pkg", metrics::cpu_power, Scope::system},
    {"imc-bandwidth", "reads", "MiB/s", "IMC", "MiB/s rd", metrics::ram_reads, Scope::system, mebibyte},
    {"imc-bandwidth", "writes", "MiB/s", "IMC", "MiB/s wr", metrics::ram_writes, Scope::system, mebibyte},
}};

struct EngineCounter {
  std::string_view key, column;
  Metric metric;
};

// The first three are intel_gpu_top's own.
inline constexpr std::array<EngineCounter, 8> engine_counters{{
    {"busy", "%", metrics::engine_busy},
    {"sema", "se", metrics::engine_sema},
    {"wait", "wa", metrics::engine_wait},
    {"queued", "queued", metrics::engine_queued},
    {"runnable", "runnable", metrics::engine_runnable},
    {"waiting", "waiting", metrics::engine_waiting},
    {"running", "running", metrics::engine_running},
    {"in-flight", "in-flight", metrics::engine_in_flight},
}};

struct EngineName {
  std::string_view ours, json, csv;
};

inline constexpr std::array<EngineName, 5> engine_names{{
    {"render", "Render/3D", "RCS"},
    {"copy", "Blitter", "BCS"},
    {"video", "Video", "VCS"},
    {"video-enhance", "VideoEnhance", "VECS"},
    {"compute", "Compute", "CCS"},
}};

// Keeps a member's number: "video/1" becomes "Video/1". An engine that is not listed keeps its name.
std::string translate_engine(std::string_view name, std::string_view EngineName::*from,
                             std::string_view EngineName::*to);

inline constexpr std::array<std::pair<std::string_view, std::optional<std::uint64_t> Client::Memory::*>, 5>
    memory_keys{{
        {"total", &Client::Memory::total},
        {"shared", &Client::Memory::shared},
        {"resident", &Client::Memory::resident},
        {"purgeable", &Client::Memory::purgeable},
        {"active", &Client::Memory::active},
    }};

Importer json_importer();
Importer csv_importer();

// For the two importers. The first GT gives the GPU's main readings.
SeriesRef series_of(const Metric& metric, Scope scope, std::string instance);
std::string gt_instance(int gt);
// Marks time 0, since a run begins a period before its first values.
Batch run_start(const SeriesRef& series);

}  // namespace ringside::intel_gpu_top
