#pragma once

#include <vulkan/vk_icd.h>

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "sampler/span.hpp"
#include "tests/fake_driver/entry_points.hpp"
#include "tests/fake_driver/options.hpp"

// A Vulkan driver that draws nothing. Its GPU is a model that runs on CLOCK_MONOTONIC, real or scripted, with
// graphics, compute and transfer families. It reports misuse on stderr.
//
// How long things take is up to the program:
//   vkCmdDispatch(N, 1, 1) with no pipeline bound     N µs of GPU time
//   vkCmdFillBuffer                                   1 ns for 4 bytes
//   vkCreateComputePipelines, basePipelineIndex N     N µs of CPU time
//   vkAllocateMemory of N bytes from memory type 2    sleeps N µs
//   VkPresentTimesInfoGOOGLE, first in the chain      holds the image back until then
// FAKE_GPU holds the rest, as key=value words:
//   families=gct         a letter each; n is compute without timestamps, s only binds sparse memory
//   bits, period_ps      the timestamps' width and period;  wrap_in_ms  they wrap this long after the start
//   calibration=none|noisy;  clock_offset_ms  error of the calibration clock;  drift_ppm
//   jump_at_ms           the GPU's clock gains an hour then, as across a suspend
//   run_ahead            a first timestamp is written while the previous batch still runs
//   retire_us            fences signal, and command buffers stop being pending, this long after their work
//   pci_bus, render_node the GPU's address and the minor number of its DRM node, if it is to have them
//   no_host_reset;  refuse_extensions  lists those that Ringside adds, but fails when asked for them
//   buffer_cost_us       CPU time per command buffer submitted;  hud_us  GPU time of a draw
//   vsync_hz;  early_acquire  acquire returns at once and its semaphore waits;  shuffle  images out of order
//   usage                that surfaces support;  refuse_usage  that they list, but swapchains fail with
namespace ringside::test::fake {

struct Config {
  Config();
  Options options{"FAKE_GPU"};
  std::string families;
  Nanos started, buffer_cost, draw_time, retire_time, vsync_period;
  bool run_ahead;
};
const Config& config();

void misuse(std::string_view what);
void spin(Nanos time);
void sleep_until(Nanos time);
std::uint64_t gpu_ticks(Nanos time);

struct Device;

struct Object {
  virtual ~Object() = default;
  Nanos busy_until = 0;  // `never` while work that uses it is waiting
};

struct Semaphore : Object {
  bool timeline = false;
  std::uint64_t signals = 0, waits = 0;  // of a binary one, submitted so far
  std::map<std::uint64_t, Nanos> reached;

  Nanos time_of(std::uint64_t value) const {
    const auto found = reached.lower_bound(value);
    return found != reached.end() ? found->second : never;
  }
  void reach(std::uint64_t value, Nanos time);
};
struct Point {
  Semaphore* semaphore;
  std::uint64_t value;
};
Point wait_point(VkSemaphore handle, std::uint64_t value);
Point signal_point(VkSemaphore handle, std::uint64_t value);

struct Fence : Object {
  Nanos signalled_at = never;
};

struct Memory : Object {
  std::vector<std::byte> bytes;
};
struct Buffer : Object {
  VkDeviceSize size = 0;
  std::byte* bytes = nullptr;
};

struct QueryPool : Object {
  struct Query {
    bool reset = false, available = false;
    std::uint64_t ticks = 0;
    Nanos busy_until = 0;
  };
  std::vector<Query> queries;
};

struct Command {
  Nanos duration = 0;
  std::function<void(Nanos)> effect;
  QueryPool::Query* timestamp = nullptr;
};
struct CommandPool;
struct CommandBuffer {
  std::uintptr_t loader_data = ICD_LOADER_MAGIC;
  CommandPool* pool = nullptr;
  bool simultaneous = false, pipeline_bound = false;
  Nanos busy_until = 0;
  std::vector<Command> commands;
};
struct CommandPool : Object {
  char family = 'g';
  std::uint32_t family_index = 0;
  std::deque<CommandBuffer> buffers;
};

struct Job {
  Nanos submitted = 0;
  std::vector<Point> waits, signals;
  std::vector<CommandBuffer*> buffers;
  Fence* fence = nullptr;
  std::function<void(Nanos)> when_ready;  // for a present, which holds up nothing behind it
};

struct Queue {
  std::uintptr_t loader_data = ICD_LOADER_MAGIC;
  Device* device = nullptr;
  std::uint32_t family = 0, index = 0;
  VkDeviceQueueCreateFlags flags = 0;
  std::atomic<int> callers{0};
  std::deque<Job> waiting;
  Nanos free_at = 0;
  std::deque<std::pair<Nanos, std::function<void(Nanos)>>> effects;
};

struct Device {
  std::uintptr_t loader_data = ICD_LOADER_MAGIC;
  std::mutex mutex;
  std::deque<Queue> queues;
  std::set<std::string, std::less<>> extensions;
  bool host_query_reset = false;
  std::map<Object*, std::unique_ptr<Object>> objects;

  // Works out when waiting jobs run, and applies what the GPU has done by now.
  void run();
};

// Every call on a device holds one of these.
class InDriver {
 public:
  explicit InDriver(VkDevice handle) : InDriver(*reinterpret_cast<Device*>(handle)) {}
  explicit InDriver(Device& device);
  ~InDriver();
  Device* operator->() const { return &device_; }

  template <typename Kind, typename Handle>
  Kind& make(Handle* handle) {
    auto object = std::make_unique<Kind>();
    Kind& made = *object;
    device_.objects[&made] = std::move(object);
    *handle = handle_of<Handle>(&made);
    return made;
  }
  void destroy(Object* object);

  // Waits, unlocked, for the time that `when` gives once that is known. Returns false on a timeout.
  bool wait(const std::function<Nanos()>& when, std::uint64_t timeout);

 private:
  Device& device_;
};

// Notices two threads calling on one queue.
class OnQueue {
 public:
  explicit OnQueue(VkQueue handle);
  ~OnQueue() { --queue.callers; }
  Queue& queue;
};

void add_instance_functions(EntryPoints& table);
void add_object_functions(EntryPoints& table);
void add_command_functions(EntryPoints& table);
void add_queue_functions(EntryPoints& table);
void add_swapchain_functions(EntryPoints& table);

}  // namespace ringside::test::fake
