#pragma once

#include <cstdint>

// The part of NVIDIA's management library that Ringside calls. The tests check it against nvml.h.
namespace ringside::nvml {

struct DeviceRecord;
using Device = DeviceRecord*;

enum Result : int {
  success = 0,
  not_supported = 3,
  no_permission = 4,
  not_found = 6,
  insufficient_size = 7,
  driver_not_loaded = 9,
  function_not_found = 13,
  gpu_lost = 15,
  version_mismatch = 18,
};

enum Selector : int {
  graphics_clock = 0,
  memory_clock = 2,
  core_temperature = 0,
  pcie_sent = 0,
  pcie_received = 1,
  corrected_errors = 0,
  uncorrected_errors = 1,
  since_driver_load = 0,
};

// Bits of the reasons why the clock is held down.
inline constexpr std::uint64_t power_reasons = 0x4 | 0x80, thermal_reasons = 0x20 | 0x40,
                               hardware_slowdown = 0x8;

struct Utilization {
  unsigned gpu, memory;
};
struct Memory {
  unsigned long long total, free, used;
};
struct MemoryV2 {
  unsigned version = sizeof(MemoryV2) | 2U << 24;
  unsigned long long total, reserved, free, used;
};
struct ProcessMemory {
  unsigned pid;
  unsigned long long bytes;  // all ones if unknown
  unsigned gpu_instance, compute_instance;
};
struct ProcessSample {
  unsigned pid;
  unsigned long long microseconds;
  unsigned shaders, memory, encoder, decoder;
};

// Each returns a Result. The first column is the symbol without "nvml".
#define RINGSIDE_NVML_FUNCTIONS(FUNCTION)                                            \
  FUNCTION(Init_v2, )                                                                \
  FUNCTION(Shutdown, )                                                               \
  FUNCTION(DeviceGetHandleByPciBusId_v2, const char*, Device*)                       \
  FUNCTION(DeviceGetUtilizationRates, Device, Utilization*)                          \
  FUNCTION(DeviceGetEncoderUtilization, Device, unsigned*, unsigned*)                \
  FUNCTION(DeviceGetDecoderUtilization, Device, unsigned*, unsigned*)                \
  FUNCTION(DeviceGetJpgUtilization, Device, unsigned*, unsigned*)                    \
  FUNCTION(DeviceGetClockInfo, Device, Selector, unsigned*)                          \
  FUNCTION(DeviceGetPowerUsage, Device, unsigned*)                                   \
  FUNCTION(DeviceGetEnforcedPowerLimit, Device, unsigned*)                           \
  FUNCTION(DeviceGetTotalEnergyConsumption, Device, unsigned long long*)             \
  FUNCTION(DeviceGetTemperature, Device, Selector, unsigned*)                        \
  FUNCTION(DeviceGetFanSpeed, Device, unsigned*)                                     \
  FUNCTION(DeviceGetMemoryInfo, Device, Memory*)                                     \
  FUNCTION(DeviceGetMemoryInfo_v2, Device, MemoryV2*)                                \
  FUNCTION(DeviceGetCurrentClocksEventReasons, Device, unsigned long long*)          \
  FUNCTION(DeviceGetCurrentClocksThrottleReasons, Device, unsigned long long*)       \
  FUNCTION(DeviceGetPcieThroughput, Device, Selector, unsigned*)                     \
  FUNCTION(DeviceGetTotalEccErrors, Device, Selector, Selector, unsigned long long*) \
  FUNCTION(DeviceGetGraphicsRunningProcesses_v3, Device, unsigned*, ProcessMemory*)  \
  FUNCTION(DeviceGetComputeRunningProcesses_v3, Device, unsigned*, ProcessMemory*)   \
  FUNCTION(DeviceGetProcessUtilization, Device, ProcessSample*, unsigned*, unsigned long long)

// One symbol of the library, which an older driver may lack.
template <typename... Arguments>
struct Function {
  Result (*address)(Arguments...) = nullptr;

  Result operator()(Arguments... arguments) const {
    return address != nullptr ? address(arguments...) : function_not_found;
  }
};

struct Api {
#define RINGSIDE_NVML_MEMBER(name, ...) Function<__VA_ARGS__> name;
  RINGSIDE_NVML_FUNCTIONS(RINGSIDE_NVML_MEMBER)
#undef RINGSIDE_NVML_MEMBER
};

}  // namespace ringside::nvml
