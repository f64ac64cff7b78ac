#include "tests/game/stage.hpp"

#include <cerrno>
#include <numeric>

namespace ringside::test {
namespace {

struct Names {
  Names(const Options& options, const std::string& key, std::vector<const char*> always)
      : pointers(std::move(always)) {
    const std::string list = options.word(key);
    for (const auto name : split(list, ',')) {
      if (!name.empty()) names.emplace_back(name);
    }
    for (const std::string& name : names) pointers.push_back(name.c_str());
  }
  std::vector<std::string> names;
  std::vector<const char*> pointers;
};

std::vector<std::uint32_t> every_family(VkPhysicalDevice gpu) {
  std::vector<std::uint32_t> families(vk::queue_families_of(gpu).size());
  std::iota(families.begin(), families.end(), 0);
  return families;
}

}  // namespace

Stage::Stage(const Options& chosen, const void* features)
    : options(chosen),
      instance(
          Names(options, "instance_extensions",
                {"VK_KHR_surface", options.has("x11") ? "VK_KHR_xcb_surface" : "VK_EXT_headless_surface"})
              .pointers,
          VK_API_VERSION_1_3),
      device(instance.gpus()[0], every_family(instance.gpus()[0]),
             Names(options, "extensions", {VK_KHR_SWAPCHAIN_EXTENSION_NAME}).pointers, features) {
  for (const std::uint32_t family : every_family(device.gpu)) {
    queues.push_back(device.queue(family));
    pools_.push_back(objects.command_pool(family));
  }
}

Stage::~Stage() { vkDeviceWaitIdle(device.device); }

VkCommandBuffer Stage::record(std::uint32_t family, const std::function<void(VkCommandBuffer)>& commands) {
  return objects.record(pools_.at(family), commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
}

VkCommandBuffer Stage::work(std::uint32_t family, Nanos time) {
  VkCommandBuffer& commands = work_[{family, time}];
  if (commands != VK_NULL_HANDLE) return commands;
  const auto bytes = static_cast<VkDeviceSize>(4 * time);
  const VkBuffer buffer =
      time > 0 ? objects.device_buffer(bytes, VK_BUFFER_USAGE_TRANSFER_DST_BIT).handle : VK_NULL_HANDLE;
  return commands = record(family, [&](VkCommandBuffer recording) {
           if (time > 0) vkCmdFillBuffer(recording, buffer, 0, bytes, 0);
         });
}

void sleep_until(Nanos time) {
  const timespec until = to_timespec(time);
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr) == EINTR) {
  }
}

}  // namespace ringside::test
