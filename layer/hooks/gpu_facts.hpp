#pragma once

#include "layer/hooks/state.hpp"

namespace ringside {

// What a GPU's driver says of itself, before a device is made on it.
struct GpuFacts {
  GpuFacts(const Instance& instance, VkPhysicalDevice gpu);

  bool offers(std::string_view extension) const;

  std::vector<VkExtensionProperties> extensions;
  VkPhysicalDeviceProperties properties{};
  std::string driver;
  VkDriverId driver_id{};
  GpuIdentity identity;
  bool can_calibrate = false;
};

}  // namespace ringside
