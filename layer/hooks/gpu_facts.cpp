#include "layer/hooks/gpu_facts.hpp"

#include <sys/sysmacros.h>

#include <algorithm>

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

bool has_both_clocks(const Instance& instance, VkPhysicalDevice gpu) {
  if (instance.GetPhysicalDeviceCalibrateableTimeDomainsEXT == nullptr) return false;
  const auto clocks =
      vk::enumerate<VkTimeDomainEXT>(instance.GetPhysicalDeviceCalibrateableTimeDomainsEXT, gpu);
  const auto has = [&](VkTimeDomainEXT clock) { return std::count(clocks.begin(), clocks.end(), clock) > 0; };
  return has(VK_TIME_DOMAIN_DEVICE_EXT) && has(VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT);
}

std::uint64_t device_number(std::int64_t major, std::int64_t minor) {
  return makedev(static_cast<unsigned>(major), static_cast<unsigned>(minor));
}

}  // namespace

GpuFacts::GpuFacts(const Instance& instance, VkPhysicalDevice gpu)
    : extensions(
          vk::enumerate<VkExtensionProperties>(instance.EnumerateDeviceExtensionProperties, gpu, nullptr)) {
  instance.GetPhysicalDeviceProperties(gpu, &properties);
  identity = {.vendor_id = properties.vendorID, .device_id = properties.deviceID};
  can_calibrate = offers(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME) && has_both_clocks(instance, gpu);
  if (instance.GetPhysicalDeviceProperties2 == nullptr) return;

  VkPhysicalDeviceProperties2 query{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceDriverProperties names{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceDrmPropertiesEXT nodes{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT};
  VkPhysicalDevicePCIBusInfoPropertiesEXT bus{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
  const auto ask = [&](auto& answer) { answer.pNext = std::exchange(query.pNext, &answer); };
  const bool on_pci = offers(VK_EXT_PCI_BUS_INFO_EXTENSION_NAME);
  if (properties.apiVersion >= VK_API_VERSION_1_1) ask(ids);
  if (offers(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) ask(names);
  if (offers(VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME)) ask(nodes);
  if (on_pci) ask(bus);
  instance.GetPhysicalDeviceProperties2(gpu, &query);

  driver = trim(text("{} {}", std::string_view(names.driverName), std::string_view(names.driverInfo)));
  driver_id = names.driverID;
  std::copy(std::begin(ids.deviceUUID), std::end(ids.deviceUUID), identity.uuid.begin());
  if (nodes.hasRender != VK_FALSE) identity.render_node = device_number(nodes.renderMajor, nodes.renderMinor);
  if (nodes.hasPrimary != VK_FALSE)
    identity.primary_node = device_number(nodes.primaryMajor, nodes.primaryMinor);
  if (on_pci)
    identity.pci_address =
        text("{:04x}:{:02x}:{:02x}.{:x}", bus.pciDomain, bus.pciBus, bus.pciDevice, bus.pciFunction);
}

bool GpuFacts::offers(std::string_view extension) const {
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](const auto& one) { return one.extensionName == extension; });
}

}  // namespace ringside
