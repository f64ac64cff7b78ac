#pragma once

#include "sampler/sensors/gpu.hpp"
#include "tools/counters/pmu/pmu_meter.hpp"

// Each opens whatever of its kind this machine lists, which may be nothing, and throws without the rights.
namespace ringside::counters {

std::shared_ptr<PmuMeter> open_engine_pmu(const Host& host, const Gpu& gpu);    // busy, wait, sema, depths
std::shared_ptr<PmuMeter> open_clock_pmu(const Host& host, const Gpu& gpu);     // frequency, RC6, interrupts
std::shared_ptr<PmuMeter> open_package_pmus(const Host& host, const Gpu& gpu);  // power, memory bandwidth

}  // namespace ringside::counters
