#include "tools/demo/loads.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace ringside::tools {
namespace {

constexpr VkExtent2D scratch_size{256, 256};
constexpr Nanos load_time = 50 * millisecond, hitch_time = 90 * millisecond, hitch_period = 3 * second;
constexpr int backlog_batches = 6, held_batches = 3;
constexpr std::uint32_t most_layers = 1 << 18;

}  // namespace

Loads::Loads(const Presenter& presenter, const Scene& scene)
    : presenter_(presenter),
      scene_(scene),
      objects_(presenter.device()),
      image_(objects_.image(presenter.format(), scratch_size, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)),
      framebuffer_(presenter.make_framebuffer(objects_, image_, scratch_size)),
      pool_(objects_.command_pool(presenter.family())),
      gate_(vk::timeline_semaphore(presenter.device(), objects_)),
      tiny_batch_(record_layers(1)) {}

Loads::~Loads() { vkDeviceWaitIdle(presenter_.device().device); }

// GPU work is the scene drawn over and over into an image that nobody sees.
VkCommandBuffer Loads::record_layers(std::uint32_t layers) {
  const auto draw = [&](VkCommandBuffer commands, VkExtent2D size) {
    scene_.draw(commands, size, 0, layers);
  };
  return objects_.record(
      pool_,
      [&](VkCommandBuffer commands) {
        presenter_.record_pass(commands, image_, framebuffer_, scratch_size, draw);
      },
      VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
}

// GPUs differ a thousandfold in speed, so the batches are sized by trying.
void Loads::calibrate() {
  if (long_batch_ != VK_NULL_HANDLE) return;
  VkFence done = objects_.fence();
  const auto best_time = [&](VkCommandBuffer batch) {
    Nanos best = second;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const Nanos begin = now();
      vk::submit(presenter_.queue(), {.commands = {batch}, .fence = done});
      vk::wait_and_reset(presenter_.device(), done);
      best = std::clamp<Nanos>(now() - begin, 1, best);
    }
    return best;
  };
  std::uint32_t layers = 4;
  Nanos time = best_time(record_layers(layers));
  while (time < load_time / 8 && layers < most_layers) time = best_time(record_layers(layers *= 4));
  const auto sized_for = [&](Nanos wanted) {
    return record_layers(
        static_cast<std::uint32_t>(std::clamp<Nanos>(layers * wanted / time, 1, most_layers)));
  };
  short_batch_ = sized_for(load_time / backlog_batches);
  long_batch_ = sized_for(load_time);
}

void Loads::hold_behind_semaphore() {
  const vk::SemaphoreValue opened{gate_, ++gate_value_};
  for (int i = 0; i < held_batches; ++i)
    vk::submit(presenter_.queue(), {.commands = {tiny_batch_}, .waits = {opened}});
  std::this_thread::sleep_for(std::chrono::nanoseconds(load_time));
  vk::signal_from_host(presenter_.device(), opened);
}

void Loads::compile_now_and_then() {
  if (!known(next_hitch_)) next_hitch_ = now() + hitch_period / 2;
  if (now() < next_hitch_) return;
  for (const Nanos end = now() + hitch_time; now() < end;) scene_.compile_again();
  next_hitch_ = now() + hitch_period;
}

void Loads::apply(Load load) {
  switch (load) {
    case Load::normal:
      return;
    case Load::gpu:
      calibrate();
      return vk::submit(presenter_.queue(), {.commands = {long_batch_}});
    case Load::cpu:
      return thinker_.next_frame(load_time);
    case Load::semaphore:
      return hold_behind_semaphore();
    case Load::backlog:
      calibrate();
      for (int i = 0; i < backlog_batches; ++i) vk::submit(presenter_.queue(), {.commands = {short_batch_}});
      return;
    case Load::hitch:
      return compile_now_and_then();
  }
}

}  // namespace ringside::tools
