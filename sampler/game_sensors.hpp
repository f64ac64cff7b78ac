#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sampler/records.hpp"

namespace ringside {

// What Vulkan tells of the game's GPU, to find it among the machine's.
struct GpuIdentity {
  std::uint32_t vendor_id = 0, device_id = 0;
  std::optional<std::uint64_t> render_node, primary_node;  // device numbers
  std::string pci_address;                                 // "0000:03:00.0"
  std::array<std::uint8_t, 16> uuid{};
};

struct SensorOptions {
  bool slow_sensors = false;  // reads that can make a game stutter
  std::string oa_set;         // empty for no OA counters
  std::vector<std::string> oa_metrics;
};

// Sensors are read only for whoever looks at them.
enum class SensorDemand { none, summary, everything };

// Reads the sensors of a game's GPU and machine on threads of its own. No call, the destructor included,
// waits for a sensor.
class GameSensors {
 public:
  GameSensors(const GpuIdentity& gpu, const SensorOptions& options);
  ~GameSensors();

  void set_demand(SensorDemand demand);
  // Adds what has been read since the last call. The batch's frames and marks are sampled as OA ranges.
  void collect(Batch& out);
  std::string gpu_id() const;  // empty until the GPU is found

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace ringside
