// A GPU at 0000:01:00.0 with no JPEG engine and no ECC, on a driver too old for the newest names.
// FAKE_NVML_INIT is the result of starting it.
#include <atomic>
#include <cstdlib>
#include <string_view>

#include "sampler/sensors/nvml_api.hpp"

using namespace ringside::nvml;

namespace {

std::atomic<int> sessions, slow_calls;
std::atomic<unsigned long long> millijoules{5'000'000};
constexpr unsigned compute_processes = 200;  // more than a first guess holds

template <typename Value>
Result give(Value* out, Value value) {
  *out = value;
  return success;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int fake_nvml_sessions() { return sessions; }
int fake_nvml_slow_calls() { return slow_calls; }

Result nvmlInit_v2() {
  if (const char* result = std::getenv("FAKE_NVML_INIT")) return static_cast<Result>(std::atoi(result));
  ++sessions;
  return success;
}
Result nvmlShutdown() {
  --sessions;
  return success;
}
Result nvmlDeviceGetHandleByPciBusId_v2(const char* address, Device* device) {
  return std::string_view(address) == "0000:01:00.0" ? give(device, reinterpret_cast<Device>(&sessions))
                                                     : not_found;
}
Result nvmlDeviceGetUtilizationRates(Device, Utilization* load) { return give(load, {83, 41}); }
Result nvmlDeviceGetEncoderUtilization(Device, unsigned* percent, unsigned*) { return give(percent, 12U); }
Result nvmlDeviceGetDecoderUtilization(Device, unsigned* percent, unsigned*) { return give(percent, 7U); }
Result nvmlDeviceGetJpgUtilization(Device, unsigned*, unsigned*) { return not_supported; }
Result nvmlDeviceGetClockInfo(Device, Selector type, unsigned* clock) {
  return give(clock, type == 0 ? 2505U : type == 2 ? 11201U : 1U);
}
Result nvmlDeviceGetPowerUsage(Device, unsigned* milliwatts) { return give(milliwatts, 250'500U); }
Result nvmlDeviceGetTotalEnergyConsumption(Device, unsigned long long* total) {
  return give(total, millijoules += 100'000);
}
Result nvmlDeviceGetTemperature(Device, Selector, unsigned* celsius) { return give(celsius, 64U); }
Result nvmlDeviceGetFanSpeed(Device, unsigned* percent) { return give(percent, 55U); }
Result nvmlDeviceGetMemoryInfo_v2(Device, MemoryV2* memory) {
  if (memory->version != 0x02000028 && sizeof(void*) == 8) return static_cast<Result>(25);
  return give(memory, {.total = 16ULL << 30, .reserved = 1ULL << 30, .free = 9ULL << 30, .used = 6ULL << 30});
}
Result nvmlDeviceGetCurrentClocksThrottleReasons(Device, unsigned long long* bits) {
  return give(bits, 0x4ULL | 0x1);
}
Result nvmlDeviceGetTotalEccErrors(Device, Selector, Selector, unsigned long long*) { return not_supported; }
Result nvmlDeviceGetPcieThroughput(Device, Selector counter, unsigned* kibibytes) {
  ++slow_calls;
  return give(kibibytes, counter == 0 ? 1000U : 4000U);
}
Result nvmlDeviceGetGraphicsRunningProcesses_v3(Device, unsigned* count, ProcessMemory* processes) {
  ++slow_calls;
  processes[0] = {.pid = 700, .bytes = 3ULL << 30};
  processes[1] = {.pid = 701, .bytes = ~0ULL};
  return give(count, 2U);
}
Result nvmlDeviceGetComputeRunningProcesses_v3(Device, unsigned* count, ProcessMemory* processes) {
  const unsigned room = *count;
  *count = compute_processes;
  if (room < compute_processes) return insufficient_size;
  for (unsigned i = 0; i < compute_processes; ++i) processes[i] = {.pid = 1000 + i, .bytes = 1 << 20};
  return success;
}
Result nvmlDeviceGetProcessUtilization(Device, ProcessSample* samples, unsigned* count,
                                       unsigned long long since) {
  if (since >= 20) return not_found;
  samples[0] = {.pid = 700, .microseconds = 10, .shaders = 70, .encoder = 10};
  samples[1] = {.pid = 700, .microseconds = 20, .shaders = 90, .encoder = 14};
  return give(count, 2U);
}
}
#pragma GCC visibility pop
