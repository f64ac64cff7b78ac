#include <fcntl.h>

#include <mutex>

#include "layer/hooks/batch_view.hpp"
#include "tests/shim/shim.hpp"

namespace ringside::test::shim {
namespace {

std::mutex names_mutex;
std::map<std::uint64_t, std::string> names;

template <typename Handle>
std::string name_of(Handle handle) {
  const std::lock_guard lock(names_mutex);
  return handle == VK_NULL_HANDLE ? "" : " " + names[bits_of(handle)];
}
std::string name_of(const VkCommandBufferSubmitInfo& entry) { return name_of(entry.commandBuffer); }

std::string chain_of(const void* next) {
  std::string types = " chain";
  for (const auto* link = static_cast<const VkBaseInStructure*>(next); link != nullptr; link = link->pNext) {
    if (link->sType != VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
      types += text(" {}", static_cast<int>(link->sType));
  }
  return types;
}

template <typename CreateInfo>
std::string extensions_of(const CreateInfo& info) {
  std::string line;
  for (const char* extension : std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount))
    line += text(" {}", extension);
  return line;
}

template <typename Info>
std::string describe(std::span<const Info> batches, VkFence fence) {
  std::string line;
  for (const Info& info : batches) {
    line += " [" + chain_of(info.pNext) + " buffers";
    for (const auto& entry : batch::buffers(info)) line += name_of(entry);
    batch::each_semaphore(
        info, [&](VkSemaphore one, std::uint64_t value) { line += text(" waits{}={}", name_of(one), value); },
        [&](VkSemaphore one, std::uint64_t value) { line += text(" signals{}={}", name_of(one), value); });
    line += " ]";
  }
  return line + " fence" + name_of(fence);
}

}  // namespace

void log_line(const std::string& line) {
  static const Descriptor file(
      open(options().word("log").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  [[maybe_unused]] const auto written = write(file.get(), (line + "\n").data(), line.size() + 1);
}

void name_object(std::uint64_t handle, bool ours) {
  static int games = 0;
  const std::lock_guard lock(names_mutex);
  names[handle] = ours ? "ours" : text("#{}", ++games);
}

std::string details(const VkInstanceCreateInfo& info) { return extensions_of(info); }

std::string details(const VkDeviceCreateInfo& info) { return chain_of(info.pNext) + extensions_of(info); }

std::string details(VkQueue, std::uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
  return describe(std::span(batches, count), fence);
}

std::string details(VkQueue, std::uint32_t count, const VkSubmitInfo2* batches, VkFence fence) {
  return describe(std::span(batches, count), fence);
}

std::string details(VkQueue, const VkPresentInfoKHR* info) {
  std::string line = chain_of(info->pNext);
  if (const auto* mode = find_in_chain<VkSwapchainPresentModeInfoEXT>(
          info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT))
    line += text(" mode={}", static_cast<int>(mode->pPresentModes[0]));
  line += " images";
  for (const std::uint32_t image : std::span(info->pImageIndices, info->swapchainCount))
    line += text(" {}", image);
  line += info->pResults != nullptr ? " results waits" : " waits";
  for (const VkSemaphore wait : std::span(info->pWaitSemaphores, info->waitSemaphoreCount))
    line += name_of(wait);
  return line;
}

std::string details(VkDevice, const VkImageViewCreateInfo* info, const VkAllocationCallbacks*, VkImageView*) {
  return chain_of(info->pNext);
}

std::string details(VkDevice, const VkSwapchainCreateInfoKHR* info, const VkAllocationCallbacks*,
                    VkSwapchainKHR*) {
  return text("{} format={} flags={} mode={} images={} usage={}", chain_of(info->pNext),
              static_cast<int>(info->imageFormat), info->flags, static_cast<int>(info->presentMode),
              info->minImageCount, info->imageUsage);
}

}  // namespace ringside::test::shim
