// Compiles only if our declarations have the layouts and values of NVIDIA's.
#include <nvml.h>

#include <cstddef>
#include <type_traits>

#include "sampler/sensors/nvml_api.hpp"

using namespace ringside::nvml;

template <typename Ours, typename Theirs>
constexpr bool same = std::is_same_v<Ours, Theirs>;
template <typename Theirs>
constexpr bool same<Selector, Theirs> = std::is_enum_v<Theirs> && sizeof(Theirs) == sizeof(Selector);
template <> constexpr bool same<Device, nvmlDevice_t> = true;
template <> constexpr bool same<Device*, nvmlDevice_t*> = true;
template <> constexpr bool same<Utilization*, nvmlUtilization_t*> = sizeof(Utilization) == sizeof(nvmlUtilization_t);
template <> constexpr bool same<Memory*, nvmlMemory_t*> = sizeof(Memory) == sizeof(nvmlMemory_t);
template <> constexpr bool same<MemoryV2*, nvmlMemory_v2_t*> = sizeof(MemoryV2) == sizeof(nvmlMemory_v2_t);
template <> constexpr bool same<ProcessMemory*, nvmlProcessInfo_t*> = sizeof(ProcessMemory) == sizeof(nvmlProcessInfo_t);
template <>
constexpr bool same<ProcessSample*, nvmlProcessUtilizationSample_t*> =
    sizeof(ProcessSample) == sizeof(nvmlProcessUtilizationSample_t);

template <typename... Ours, typename... Theirs>
constexpr bool matches(Function<Ours...>, nvmlReturn_t (*)(Theirs...)) {
  return (same<Ours, Theirs> && ...);
}
#define CHECK_FUNCTION(name, ...) static_assert(matches(Function<__VA_ARGS__>{}, nvml##name));
RINGSIDE_NVML_FUNCTIONS(CHECK_FUNCTION)

#define CHECK_FIELD(Ours, ours, Theirs, theirs) \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && sizeof(Ours::ours) == sizeof(Theirs::theirs))
CHECK_FIELD(Utilization, gpu, nvmlUtilization_t, gpu);
CHECK_FIELD(Utilization, memory, nvmlUtilization_t, memory);
CHECK_FIELD(Memory, total, nvmlMemory_t, total);
CHECK_FIELD(Memory, used, nvmlMemory_t, used);
CHECK_FIELD(MemoryV2, total, nvmlMemory_v2_t, total);
CHECK_FIELD(MemoryV2, used, nvmlMemory_v2_t, used);
CHECK_FIELD(ProcessMemory, pid, nvmlProcessInfo_t, pid);
CHECK_FIELD(ProcessMemory, bytes, nvmlProcessInfo_t, usedGpuMemory);
CHECK_FIELD(ProcessSample, pid, nvmlProcessUtilizationSample_t, pid);
CHECK_FIELD(ProcessSample, microseconds, nvmlProcessUtilizationSample_t, timeStamp);
CHECK_FIELD(ProcessSample, shaders, nvmlProcessUtilizationSample_t, smUtil);
CHECK_FIELD(ProcessSample, encoder, nvmlProcessUtilizationSample_t, encUtil);
CHECK_FIELD(ProcessSample, decoder, nvmlProcessUtilizationSample_t, decUtil);
static_assert(MemoryV2{}.version == nvmlMemory_v2);

#define CHECK_VALUE(ours, theirs) static_assert(static_cast<long long>(ours) == static_cast<long long>(theirs))
CHECK_VALUE(success, NVML_SUCCESS);
CHECK_VALUE(not_supported, NVML_ERROR_NOT_SUPPORTED);
CHECK_VALUE(no_permission, NVML_ERROR_NO_PERMISSION);
CHECK_VALUE(not_found, NVML_ERROR_NOT_FOUND);
CHECK_VALUE(insufficient_size, NVML_ERROR_INSUFFICIENT_SIZE);
CHECK_VALUE(driver_not_loaded, NVML_ERROR_DRIVER_NOT_LOADED);
CHECK_VALUE(function_not_found, NVML_ERROR_FUNCTION_NOT_FOUND);
CHECK_VALUE(gpu_lost, NVML_ERROR_GPU_IS_LOST);
CHECK_VALUE(version_mismatch, NVML_ERROR_LIB_RM_VERSION_MISMATCH);
CHECK_VALUE(graphics_clock, NVML_CLOCK_GRAPHICS);
CHECK_VALUE(memory_clock, NVML_CLOCK_MEM);
CHECK_VALUE(core_temperature, NVML_TEMPERATURE_GPU);
CHECK_VALUE(pcie_sent, NVML_PCIE_UTIL_TX_BYTES);
CHECK_VALUE(pcie_received, NVML_PCIE_UTIL_RX_BYTES);
CHECK_VALUE(corrected_errors, NVML_MEMORY_ERROR_TYPE_CORRECTED);
CHECK_VALUE(uncorrected_errors, NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
CHECK_VALUE(since_driver_load, NVML_VOLATILE_ECC);
CHECK_VALUE(power_reasons, nvmlClocksEventReasonSwPowerCap | nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
CHECK_VALUE(thermal_reasons, nvmlClocksEventReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown);
CHECK_VALUE(hardware_slowdown, nvmlClocksThrottleReasonHwSlowdown);
