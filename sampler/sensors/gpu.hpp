#pragma once

#include <string>
#include <vector>

#include "sampler/game_sensors.hpp"
#include "sampler/sensors/host.hpp"

namespace ringside {

struct Gpu {
  std::string id;      // the PCI address, else the name of the platform device
  std::string driver;  // "amdgpu", "i915", "xe", "nvidia", ...
  std::string name;    // for people
  std::uint32_t vendor_id = 0, device_id = 0;
  std::string pci_address;
  std::string uuid;                // 32 hexadecimal digits, where the driver tells it
  std::vector<std::string> nodes;  // "card1", "renderD128"
  std::string card_path;           // "/sys/class/drm/card1"; empty without DRM
  std::string device_path;         // "/sys/class/drm/card1/device"

  std::string render_node() const;  // "/dev/dri/renderD128", or empty
  bool operator==(const Gpu&) const = default;
};

// In order of id. Of a suspended GPU nothing is opened but its power state, so it has no vendor, model or
// UUID.
std::vector<Gpu> find_gpus(const Host& host);

// `kept` makes repeated calls cheaper.
bool is_suspended(const Host& host, const Gpu& gpu, Descriptor* kept = nullptr);

// By DRM node, PCI address or UUID. Null for a software driver.
const Gpu* match_gpu(const std::vector<Gpu>& gpus, const GpuIdentity& identity);

// Whether `name` is the GPU's id or node, or an intel_gpu_top filter for it: "drm:/dev/dri/card1",
// "sys:/sys/devices/pci0000:00/0000:00:02.0", "pci:vendor=8086,device=56a5,card=0", "pci:slot=0000:03:00.0".
// `gpus` are all of them, for card=N.
bool is_named(const Gpu& gpu, std::string_view name, const std::vector<Gpu>& gpus);

}  // namespace ringside
