#include "tools/selftest/known_loads.hpp"

#include <chrono>
#include <thread>

#include "tools/vulkan/device.hpp"

namespace ringside::tools {
namespace {

constexpr std::size_t batch_count = 4;
// Long enough that the delay with which the host sees a batch finish does not matter.
constexpr Nanos long_batch = 50 * millisecond, load_length = 600 * millisecond;
constexpr Nanos gap_between_loads = 120 * millisecond;  // more than a window
// Lets the GPU's clocks rise, and the capture of a program without a window start.
constexpr Nanos warm_up = 1500 * millisecond;
constexpr VkDeviceSize fill_bytes = 16 << 20;

void pause_for(Nanos time) { std::this_thread::sleep_for(std::chrono::nanoseconds(time)); }

std::vector<std::uint32_t> families_that_fill(VkPhysicalDevice gpu) {
  std::vector<std::uint32_t> able;
  const auto families = vk::queue_families_of(gpu);
  for (std::uint32_t i = 0; i < families.size(); ++i) {
    if ((families[i].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT)) !=
        0)
      able.push_back(i);
  }
  return able;
}

class LoadRunner {
 public:
  LoadRunner(const vk::Device& device, std::uint32_t family)
      : device_(device),
        family_(family),
        queue_(device.queue(family)),
        objects_(device),
        pool_(objects_.command_pool(family)) {
    buffer_ = objects_.device_buffer(fill_bytes, VK_BUFFER_USAGE_TRANSFER_DST_BIT).handle;
    for (VkFence& fence : fences_) fence = objects_.fence();
    nothing_ = work_ = fills(0);
  }
  ~LoadRunner() { vkQueueWaitIdle(queue_); }

  // Finds how many fills take this GPU about `long_batch`.
  void size_work(Nanos for_at_least) {
    const Nanos end = now() + for_at_least;
    double count = 1;
    for (int round = 0; round < 4 || now() < end; ++round) {
      work_ = fills(static_cast<int>(count));
      Truth one;
      line_up(one, work_, 1);
      count = std::clamp(
          count * std::min(8.0, static_cast<double>(long_batch) / static_cast<double>(one.running)), 1.0,
          20000.0);
    }
  }

  Truth run(Load load) {
    pause_for(gap_between_loads);
    Truth truth{family_, load, {now()}};
    if (load == Load::held) hold(truth);
    while (load != Load::held && now() - truth.during.begin < load_length) {
      const Nanos begin = now();
      line_up(truth, work_, load == Load::lined_up ? batch_count : 1);
      if (load == Load::duty_cycle) pause_for(2 * (now() - begin));
    }
    truth.during.end = now();
    pause_for(gap_between_loads);
    return truth;
  }

  Nanos time_submits(int rounds) {
    std::vector<Nanos> times;
    for (int round = 0; round < rounds; ++round) {
      constexpr int submits = 10;
      const Nanos before = read_clock(CLOCK_THREAD_CPUTIME_ID);
      for (int i = 1; i <= submits; ++i)
        vk::submit(queue_, {.commands = {nothing_}, .fence = i == submits ? fences_[0] : VK_NULL_HANDLE});
      times.push_back((read_clock(CLOCK_THREAD_CPUTIME_ID) - before) / submits);
      vk::wait_and_reset(device_, fences_[0]);
      pause_for(millisecond);
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

 private:
  VkCommandBuffer fills(int count) {
    const auto commands = [&](VkCommandBuffer recording) {
      constexpr vk::Use filling{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
      for (int i = 0; i < count; ++i) {
        vk::memory_barrier(device_, recording, filling, filling);
        vkCmdFillBuffer(recording, buffer_, 0, fill_bytes, static_cast<std::uint32_t>(i) * 0x01020305);
      }
    };
    return objects_.record(pool_, commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  }

  // Each batch runs from when the one before it was seen to finish.
  void line_up(Truth& truth, VkCommandBuffer work, std::size_t count) {
    std::array<Nanos, batch_count> submitted{};
    for (std::size_t i = 0; i < count; ++i) {
      submitted[i] = now();
      vk::submit(queue_, {.commands = {work}, .fence = fences_[i]});
    }
    Nanos started = submitted[0];
    for (std::size_t i = 0; i < count; ++i) {
      vk::wait_and_reset(device_, fences_[i]);
      const Nanos finished = now();
      truth.runnable += started - submitted[i];
      truth.running += finished - started;
      started = finished;
    }
  }

  void hold(Truth& truth) {
    const VkSemaphore gate = vk::timeline_semaphore(device_, objects_);
    // Games wait for the display at a late stage, and a driver may let the first timestamp pass such a wait.
    const bool draws = (vk::queue_families_of(device_.gpu)[family_].queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0;
    const auto late = draws ? VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT : VK_PIPELINE_STAGE_TRANSFER_BIT;
    for (std::size_t i = 0; i < batch_count; ++i) {
      truth.queued -= now();
      vk::submit(queue_, {.commands = {nothing_}, .waits = {{gate, 1}}, .waiting_stage = late});
    }
    pause_for(load_length);
    truth.queued += static_cast<Nanos>(batch_count) * now();
    vk::signal_from_host(device_, {gate, 1});
    vk::check(vkQueueWaitIdle(queue_), "waiting for the GPU");
  }

  const vk::Device& device_;
  std::uint32_t family_;
  VkQueue queue_;
  vk::Objects objects_;
  VkCommandPool pool_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  std::array<VkFence, batch_count> fences_{};
  VkCommandBuffer nothing_ = VK_NULL_HANDLE, work_ = VK_NULL_HANDLE;
};

}  // namespace

std::vector<Truth> run_known_loads(VkPhysicalDevice gpu) {
  const std::vector<std::uint32_t> families = families_that_fill(gpu);
  const vk::Device device(gpu, families);
  std::vector<Truth> truths;
  for (const std::uint32_t family : families) {
    LoadRunner runner(device, family);
    runner.size_work(truths.empty() ? warm_up : 0);
    for (const Load load : {Load::held, Load::lined_up, Load::duty_cycle}) truths.push_back(runner.run(load));
  }
  return truths;
}

Nanos time_a_submit(VkPhysicalDevice gpu) {
  const std::uint32_t family = families_that_fill(gpu).at(0);
  const vk::Device device(gpu, {family});
  return LoadRunner(device, family).time_submits(150);
}

}  // namespace ringside::tools
