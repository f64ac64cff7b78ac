#include <semaphore.h>

#include <cerrno>
#include <random>
#include <thread>

#include "tests/game/scenario.hpp"

namespace ringside::test {
namespace {

void wait_on_host(const vk::Device& device, vk::SemaphoreValue point) {
  const VkSemaphoreWaitInfo info{
      VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &point.semaphore, &point.value};
  vk::check(vkWaitSemaphores(device.device, &info, UINT64_MAX), "waiting for the GPU");
}

// Counts frames that one thread hands to another.
class Handover {
 public:
  explicit Handover(std::int64_t count = 0) { sem_init(&semaphore_, 0, static_cast<unsigned>(count)); }
  ~Handover() { sem_destroy(&semaphore_); }

  void give() { sem_post(&semaphore_); }
  void take() {
    while (sem_wait(&semaphore_) != 0 && errno == EINTR) {
    }
  }

 private:
  sem_t semaphore_{};
};

// By the wall clock, so that a busy machine leaves the frame rate alone.
void work_for(Nanos time) {
  if (std::getenv("GAME_SCRIPTED_CLOCK") != nullptr) return idle_for(time);
  for (const Nanos end = now() + time; now() < end;) {
  }
}

class PacedGame {
 public:
  explicit PacedGame(const Options& options) : options_(options), stage_(options), window_(stage_) {
    std::minstd_rand random(1);
    const auto varied = [&](const char* key) {
      const std::int64_t jitter = options.number("jitter_percent", 10);
      const auto steps = static_cast<std::int64_t>(random() % 11) - 5;
      return options.number(key) * microsecond * (500 + steps * jitter) / 500;
    };
    for (std::int64_t frame = 0; frame < frames_; ++frame) {
      cpu_times_.push_back(varied("cpu_us") + stall("cpu", frame));
      gpu_work_.push_back(stage_.work(window_.family, varied("gpu_us") + stall("gpu", frame)));
    }
  }

  void play_alone() {
    each_frame([&](std::int64_t frame) {
      simulate(frame);
      make_resources(frame);
      present(frame, window_.draw({gpu_work_[frame]}));
      let_sampler_catch_up();
    });
  }

  // The game thread never calls Vulkan. One helper makes resources, one submits and presents, one waits.
  void play_like_dxvk() {
    Handover free_slots(options_.number("latency", 2)), simulated, recorded, submitted;
    VkSemaphore finished = vk::timeline_semaphore(stage_.device, stage_.objects);
    const auto step = [this](Handover& from, Handover& to, auto action) {
      return std::jthread([this, &from, &to, action] {
        each_frame([&](std::int64_t frame) {
          from.take();
          action(frame);
          to.give();
        });
      });
    };
    const auto point = [finished](std::int64_t frame) {
      return vk::SemaphoreValue{finished, static_cast<std::uint64_t>(frame) + 1};
    };
    const std::jthread threads[] = {
        step(free_slots, simulated, [&](std::int64_t frame) { simulate(frame); }),
        step(simulated, recorded, [&](std::int64_t frame) { make_resources(frame); }),
        step(recorded, submitted,
             [&](std::int64_t frame) {
               const Window::Image image = window_.draw({gpu_work_[frame]});
               vk::submit(stage_.queues[window_.family], {.signals = {point(frame)}});
               present(frame, image);
             }),
        step(submitted, free_slots, [&](std::int64_t frame) { wait_on_host(stage_.device, point(frame)); })};
  }

  void compile(Nanos time) const {
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .basePipelineIndex = static_cast<std::int32_t>(time / microsecond)};
    VkPipeline pipeline = VK_NULL_HANDLE;
    vk::check(vkCreateComputePipelines(stage_.device.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
              "compiling");
    vkDestroyPipeline(stage_.device.device, pipeline, nullptr);
  }

 private:
  template <typename Action>
  void each_frame(Action action) const {
    for (std::int64_t frame = 0; frame < frames_; ++frame) action(frame);
  }

  Nanos stall(std::string_view kind, std::int64_t frame) const {
    return options_.number(text("{}@{}", kind, frame)) * microsecond;
  }

  void simulate(std::int64_t frame) const {
    work_for(cpu_times_[frame]);
    if (const Nanos time = stall("blocked", frame)) idle_for(time);
  }

  void make_resources(std::int64_t frame) const {
    if (const Nanos time = stall("pipeline", frame)) compile(time);
    if (const Nanos time = stall("allocation", frame)) {
      constexpr std::uint32_t slow_memory = 2;
      const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                                      static_cast<VkDeviceSize>(time / microsecond), slow_memory};
      VkDeviceMemory memory = VK_NULL_HANDLE;
      vk::check(vkAllocateMemory(stage_.device.device, &info, nullptr, &memory), "allocating");
      vkFreeMemory(stage_.device.device, memory, nullptr);
    }
  }

  void present(std::int64_t frame, const Window::Image& image) {
    const Nanos delay = stall("display", frame);
    const VkPresentTimeGOOGLE time{0, static_cast<std::uint64_t>(now() + delay)};
    const VkPresentTimesInfoGOOGLE times{VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE, nullptr, 1, &time};
    vk::check(window_.present(image, delay > 0 ? &times : nullptr), "presenting");
    if (const Nanos limit = options_.number("limit_us") * microsecond)
      sleep_until(released_ = std::max(released_ + limit, now()));
  }

  const Options& options_;
  const std::int64_t frames_ = options_.number("frames");
  Stage stage_;
  Window window_;
  std::vector<Nanos> cpu_times_;
  std::vector<VkCommandBuffer> gpu_work_;
  Nanos released_ = 0;
};

}  // namespace

// A game with a known bottleneck: `frames` of `cpu_us` and `gpu_us`, give or take `jitter_percent`, under a
// limiter of `limit_us`. `threaded` plays like DXVK with `latency` frames in flight, and `compile_us` keeps a
// background thread compiling. KIND@FRAME=MICROSECONDS stalls one frame, where KIND is a hitch's cause.
SCENARIO(paced) {
  PacedGame game(options);
  const std::jthread compiler([&](const std::stop_token& stop) {
    while (options.has("compile_us") && !stop.stop_requested())
      game.compile(options.number("compile_us") * microsecond);
  });
  options.has("threaded") ? game.play_like_dxvk() : game.play_alone();
}

}  // namespace ringside::test
