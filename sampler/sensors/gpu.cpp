#include "sampler/sensors/gpu.hpp"

#include <sys/sysmacros.h>
#include <xf86drm.h>

#include <algorithm>
#include <cstring>

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr std::uint32_t amd = 0x1002, intel = 0x8086, nvidia = 0x10de;
const char* const drm_class = "/sys/class/drm";

std::string last_part(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

bool is_pci_address(std::string_view name) {
  return name.size() >= 12 && name[name.size() - 2] == '.' && name[name.size() - 5] == ':';
}

bool has_node(const Gpu& gpu, std::string_view node) {
  return std::find(gpu.nodes.begin(), gpu.nodes.end(), node) != gpu.nodes.end();
}

std::string_view vendor_name(std::uint32_t vendor) {
  return vendor == amd ? "AMD" : vendor == intel ? "Intel" : vendor == nvidia ? "NVIDIA" : "";
}

void read_description(const Host& host, Gpu& gpu) {
  const std::string uevent = host.read(gpu.device_path + "/uevent").content;
  if (gpu.driver.empty()) gpu.driver = value_after(uevent, "DRIVER=");
  if (gpu.id.empty()) gpu.id = value_after(uevent, "PCI_SLOT_NAME=");
  const auto ids = split(value_after(uevent, "PCI_ID="), ':');
  gpu.vendor_id = static_cast<std::uint32_t>(leading_number(ids.front(), 16).value_or(0));
  gpu.device_id = static_cast<std::uint32_t>(leading_number(ids.back(), 16).value_or(0));
  gpu.name = value_after(uevent, "OF_COMPATIBLE_0=");
  if (gpu.driver == "nvidia") {
    const std::string information =
        host.read(text("/proc/driver/nvidia/gpus/{}/information", gpu.id)).content;
    gpu.name = value_after(information, "Model:");
    gpu.uuid = lower_case(value_after(information, "GPU UUID:"));
    if (gpu.uuid.starts_with("gpu-")) gpu.uuid.erase(0, 4);
    std::erase(gpu.uuid, '-');
  }
  if (gpu.name.empty() && gpu.vendor_id != 0) {
    gpu.name = trim(text("{} {:04x}:{:04x}", vendor_name(gpu.vendor_id), gpu.vendor_id, gpu.device_id));
  }
}

// sysfs's links tell enough of a suspended GPU to list it.
void describe(const Host& host, Gpu& gpu) {
  if (gpu.driver.empty()) gpu.driver = last_part(host.link_target(gpu.device_path + "/driver"));
  if (!is_suspended(host, gpu)) read_description(host, gpu);
  if (gpu.id.empty() || gpu.id == "device") gpu.id = last_part(gpu.card_path);
  if (is_pci_address(gpu.id)) gpu.pci_address = gpu.id;
  gpu.name = printable(!gpu.name.empty() ? gpu.name : gpu.driver.empty() ? "GPU" : gpu.driver);
  gpu.id = printable(gpu.id);
  gpu.driver = printable(gpu.driver);
}

std::vector<Gpu> drm_gpus(const Host& host) {
  std::vector<Gpu> gpus;
  for (const char* kind : {"card", "renderD"}) {
    for (const std::string& node : host.numbered(drm_class, kind)) {
      Gpu gpu{.nodes = {node}, .card_path = text("{}/{}", drm_class, node)};
      gpu.device_path = gpu.card_path + "/device";
      gpu.id = last_part(host.link_target(gpu.device_path));
      describe(host, gpu);
      // A copy of sysfs may lack the links, but a card still lists its other nodes.
      const auto same = std::find_if(gpus.begin(), gpus.end(), [&](const Gpu& other) {
        return other.id == gpu.id || host.exists(text("{}/drm/{}", other.device_path, node));
      });
      if (same != gpus.end()) {
        same->nodes.push_back(node);
      } else if (node.starts_with("card") || gpu.id != node) {
        gpus.push_back(std::move(gpu));
      }
    }
  }
  return gpus;
}

// A container may have device nodes but no /sys/class/drm. libdrm works from the nodes.
std::vector<Gpu> libdrm_gpus(const Host& host) {
  std::array<drmDevicePtr, 64> devices{};
  const int count = std::clamp<int>(drmGetDevices2(0, devices.data(), devices.size()), 0, devices.size());
  std::vector<Gpu> gpus;
  for (const drmDevice* device : std::span(devices.data(), static_cast<std::size_t>(count))) {
    Gpu gpu;
    for (const int type : {DRM_NODE_PRIMARY, DRM_NODE_RENDER}) {
      if ((device->available_nodes & 1 << type) != 0) gpu.nodes.push_back(last_part(device->nodes[type]));
    }
    if (gpu.nodes.empty()) continue;
    const std::string& node = gpu.nodes.front();
    gpu.card_path = text("/sys/dev/char/226:{}", node.substr(node.find_last_not_of("0123456789") + 1));
    gpu.device_path = gpu.card_path + "/device";
    gpu.id = last_part(host.link_target(gpu.device_path));
    describe(host, gpu);
    gpus.push_back(std::move(gpu));
  }
  drmFreeDevices(devices.data(), count);
  return gpus;
}

// NVIDIA's driver works without DRM.
void add_nvidia_gpus(const Host& host, std::vector<Gpu>& gpus) {
  for (const std::string& address : host.list("/proc/driver/nvidia/gpus")) {
    if (std::any_of(gpus.begin(), gpus.end(), [&](const Gpu& gpu) { return gpu.id == address; })) continue;
    gpus.push_back({.id = address, .driver = "nvidia", .device_path = "/sys/bus/pci/devices/" + address});
    describe(host, gpus.back());
  }
}

// Firmware frame buffers and virtual displays have a card but no processor.
bool is_display_only(const Gpu& gpu) {
  constexpr std::array<std::string_view, 8> drivers{
      "simple-framebuffer", "efi-framebuffer", "vesa-framebuffer", "evdi", "vkms", "vgem", "ast", "mgag200"};
  return std::find(drivers.begin(), drivers.end(), gpu.driver) != drivers.end() || gpu.id == "vgem" ||
         gpu.id == "vkms";
}

bool has_uuid(const Gpu& gpu, const GpuIdentity& identity) {
  std::string digits;
  for (const std::uint8_t byte : identity.uuid) digits += text("{:02x}", byte);
  if (digits == gpu.uuid) return true;
  // AMD's drivers make the UUID of the PCI address.
  std::array<std::uint32_t, 4> words{};
  std::memcpy(words.data(), identity.uuid.data(), sizeof words);
  return identity.vendor_id == amd && gpu.driver == "amdgpu" &&
         gpu.pci_address == text("{:04x}:{:02x}:{:02x}.{:x}", words[0], words[1], words[2], words[3]);
}

bool passes_pci_filter(const Gpu& gpu, std::string_view filter, std::uint64_t& wanted_card) {
  for (const std::string_view term : split(filter, ',')) {
    const auto sides = split(term, '=');
    const std::string_view key = sides.front();
    std::string_view value = sides.back();
    if (value.starts_with("0x")) value.remove_prefix(2);
    if (key == "card") {
      wanted_card = leading_number(value).value_or(UINT64_MAX);
    } else if (key == "vendor") {
      if (value != lower_case(vendor_name(gpu.vendor_id)) && leading_number(value, 16) != gpu.vendor_id)
        return false;
    } else if (key == "device") {
      if (leading_number(value, 16) != gpu.device_id) return false;
    } else if (!term.empty() && value != gpu.pci_address) {
      return false;
    }
  }
  return !gpu.pci_address.empty();
}

}  // namespace

std::string Gpu::render_node() const {
  return !nodes.empty() && nodes.back().starts_with("renderD") ? "/dev/dri/" + nodes.back() : "";
}

std::vector<Gpu> find_gpus(const Host& host) {
  std::vector<Gpu> gpus = drm_gpus(host);
  // libdrm opens files of every device, suspended or not, so sysfs goes first.
  if (gpus.empty() && host.is_this_machine()) gpus = libdrm_gpus(host);
  add_nvidia_gpus(host, gpus);
  std::erase_if(gpus, is_display_only);
  std::sort(gpus.begin(), gpus.end(), [](const Gpu& left, const Gpu& right) { return left.id < right.id; });
  return gpus;
}

bool is_suspended(const Host& host, const Gpu& gpu, Descriptor* kept) {
  const FileText status = host.read(gpu.device_path + "/power/runtime_status", kept);
  return status.content.starts_with("suspend") || status.content.starts_with("resuming");
}

const Gpu* match_gpu(const std::vector<Gpu>& gpus, const GpuIdentity& identity) {
  const auto first = [&](auto matches) -> const Gpu* {
    const auto found = std::find_if(gpus.begin(), gpus.end(), matches);
    return found == gpus.end() ? nullptr : &*found;
  };
  const Gpu* match = first([&](const Gpu& gpu) {
    return identity.render_node && has_node(gpu, text("renderD{}", minor(*identity.render_node)));
  });
  if (match == nullptr) {
    match = first([&](const Gpu& gpu) {
      return (identity.primary_node && has_node(gpu, text("card{}", minor(*identity.primary_node)))) ||
             (!gpu.pci_address.empty() && gpu.pci_address == lower_case(identity.pci_address));
    });
  }
  return match != nullptr ? match : first([&](const Gpu& gpu) { return has_uuid(gpu, identity); });
}

bool is_named(const Gpu& gpu, std::string_view name, const std::vector<Gpu>& gpus) {
  const std::string lower = lower_case(name);
  if (lower.starts_with("pci:")) {
    std::uint64_t wanted_card = 0, card = 0;
    for (const Gpu& other : gpus) {
      if (!passes_pci_filter(other, std::string_view(lower).substr(4), wanted_card)) continue;
      if (card++ == wanted_card) return other.id == gpu.id;
    }
    return false;
  }
  while (name.ends_with('/')) name.remove_suffix(1);
  const std::string part = last_part(name);
  return lower_case(part) == lower_case(gpu.id) || has_node(gpu, part);
}

}  // namespace ringside
