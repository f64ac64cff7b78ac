#include "layer/compositing/painting.hpp"

#include <algorithm>
#include <span>

namespace ringside {
namespace {

constexpr std::uint32_t most_waits = Painting::most_waits, most_windows = 32;
// Two more command buffers are not free on hardware, so only some paintings are timed.
constexpr std::uint32_t timed_painting_interval = 16;

constexpr auto every_stage = [] {
  std::array<VkPipelineStageFlags, most_waits> stages{};
  stages.fill(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  return stages;
}();

struct Stroke {
  Lane* lane;
  int upload;
};

// The first present from a queue, or of an image, asks the HUD's thread for what it needs.
Lane* ready_lane(Channel& channel, Swapchain& swapchain, Queue& queue, std::uint32_t image) {
  if (swapchain.given_up.load(std::memory_order_relaxed) || image >= swapchain.target.images.size())
    return nullptr;
  if ((swapchain.presented.load(std::memory_order_relaxed) >> image & 1) == 0) {
    swapchain.presented.fetch_or(std::uint64_t{1} << image);
    channel.hud_bell.ring();
  }
  for (Lane& lane : swapchain.lanes) {
    const Queue* const owner = lane.queue.load(std::memory_order_relaxed);
    if (owner == nullptr) {
      lane.queue.store(&queue);
      channel.hud_bell.ring();
      return nullptr;
    }
    if (owner != &queue) continue;
    if (lane.offered.load(std::memory_order_relaxed) != nullptr) {
      if (lane.current != nullptr) lane.current->retired.store(true);
      lane.current = lane.offered.exchange(nullptr);
    }
    const bool ready =
        lane.current != nullptr && lane.current->paints[image].load(std::memory_order_acquire) != nullptr;
    return ready ? &lane : nullptr;
  }
  return nullptr;
}

void note_use(const Stroke& stroke, std::uint64_t checkpoint) {
  Canvas& canvas = *stroke.lane->current;
  canvas.last_use.store(checkpoint, std::memory_order_release);
  if (stroke.upload != Canvas::no_upload) {
    canvas.staging_use[static_cast<std::size_t>(stroke.upload)].store(checkpoint, std::memory_order_release);
  }
}

}  // namespace

void paint_hud(Channel& channel, const Compositor& compositor, Queue& queue, const VkPresentInfoKHR& present,
               Nanos time, Painting& painting) noexcept {
  if (present.waitSemaphoreCount > most_waits || queue.failed.load(std::memory_order_relaxed)) return;
  std::array<Stroke, most_windows> strokes;
  std::array<VkCommandBuffer, 2 * most_windows + 2> buffers;
  std::uint32_t windows = 0, first = 1, end = 1;
  VkSemaphore painted = VK_NULL_HANDLE;
  for (std::uint32_t i = 0; i < present.swapchainCount && windows < most_windows; ++i) {
    const std::uint32_t image = present.pImageIndices[i];
    Swapchain* const swapchain = compositor.find(present.pSwapchains[i]);
    Lane* const lane = swapchain != nullptr ? ready_lane(channel, *swapchain, queue, image) : nullptr;
    if (lane == nullptr) continue;
    Canvas& canvas = *lane->current;
    // A new canvas may bring a new pipeline.
    if (queue.device.software && canvas.last_use.load(std::memory_order_relaxed) == 0 &&
        !channel.may_start_shader(queue.first_painting, queue.checkpoints.next()))
      continue;
    int upload = canvas.upload.load(std::memory_order_relaxed);
    if (upload != Canvas::no_upload) {
      upload = canvas.upload.exchange(Canvas::no_upload);
      buffers[end++] = canvas.painter.upload(static_cast<std::size_t>(upload));
    }
    buffers[end++] = canvas.paints[image].load(std::memory_order_relaxed);
    strokes[windows++] = {lane, upload};
    if (painted == VK_NULL_HANDLE) painted = swapchain->painted[image];
  }
  if (windows == 0) return;

  const std::span games_waits(present.pWaitSemaphores, present.waitSemaphoreCount);
  const bool follows = std::all_of(games_waits.begin(), games_waits.end(), [&](VkSemaphore wait) {
    return queue.device.signal_origins.came_from(wait, queue.handle);
  });

  const std::uint64_t slot = queue.brackets.used();
  const bool timed = queue.paintings++ % timed_painting_interval == 0 && queue.brackets.available() > 0 &&
                     queue.brackets.may_use(slot + 1, channel);
  if (timed) {
    buffers[--first] = queue.brackets.at(slot).open;
    buffers[end++] = queue.brackets.at(slot).close;
  }
  const VkSubmitInfo submit{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            nullptr,
                            follows ? 0 : present.waitSemaphoreCount,
                            present.pWaitSemaphores,
                            every_stage.data(),
                            end - first,
                            &buffers[first],
                            1,
                            &painted};
  const VkFence fence = queue.checkpoints.spare_fence();
  if (queue.device.note(queue.device.vk.QueueSubmit(queue.handle, 1, &submit, fence)) != VK_SUCCESS) {
    // An upload may have been lost with it, so these canvases are made afresh.
    for (std::uint32_t i = 0; i < windows; ++i)
      std::exchange(strokes[i].lane->current, nullptr)->retired.store(true);
    return;
  }

  for (std::uint32_t i = 0; i < windows; ++i) note_use(strokes[i], queue.checkpoints.next());
  if (timed) {
    channel.send(events::Submitted{time, slot, queue.id, Work::Kind::hud, false});
    queue.brackets.commit(slot + 1);
  }
  queue.work_unfenced = true;
  if (fence != VK_NULL_HANDLE) {
    queue.commit_checkpoint();
  } else {
    channel.hurry();
  }
  queue.painted_at = time;
  painting.took_waits = !follows;
  painting.waits[painting.wait_count++] = painted;
  for (const VkSemaphore wait : games_waits.first(follows ? games_waits.size() : 0))
    painting.waits[painting.wait_count++] = wait;
}

void undo_waits(const Compositor& compositor, Queue& queue, const VkPresentInfoKHR& present,
                const Painting& painting) noexcept {
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .waitSemaphoreCount = 1,
                            .pWaitSemaphores = painting.waits.data(),
                            .pWaitDstStageMask = every_stage.data(),
                            .signalSemaphoreCount = painting.took_waits ? present.waitSemaphoreCount : 0,
                            .pSignalSemaphores = present.pWaitSemaphores};
  if (const QueueClaim claim(&queue); claim) queue.work_unfenced = true;
  if (queue.device.note(queue.device.vk.QueueSubmit(queue.handle, 1, &submit, VK_NULL_HANDLE)) == VK_SUCCESS)
    return;
  // Ours stays signalled, and must not be signalled again.
  for (std::uint32_t i = 0; i < present.swapchainCount; ++i) {
    if (Swapchain* swapchain = compositor.find(present.pSwapchains[i])) swapchain->given_up.store(true);
  }
}

}  // namespace ringside
