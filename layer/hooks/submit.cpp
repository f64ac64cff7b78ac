#include <algorithm>

#include "layer/hooks/batch_view.hpp"
#include "layer/hooks/hooks.hpp"
#include "layer/hooks/state.hpp"

namespace ringside {
namespace {

// Slots can be reused only after a fence of ours. The HUD's submission brings one each frame; without it, we
// lend one to a call that has none, and failing that submit one alone.
constexpr std::uint64_t slots_before_lending = 16, slots_before_own_submit = 32, slots_under_hud = 256;
constexpr Nanos hud_counts_for = 100 * millisecond;
constexpr std::uint32_t calls_between_timings = 17;
constexpr Nanos longest_hook = 20 * microsecond;  // more means that the thread was pre-empted

std::uint32_t short_time(Nanos time) {
  return static_cast<std::uint32_t>(std::clamp<Nanos>(time, 0, UINT32_MAX));
}

// Copies the batches to the queue's scratch space with a bracket round each that can take one, and returns
// how many brackets that used.
template <typename Info>
std::uint32_t add_brackets(Channel& channel, Queue& queue, std::span<const Info> batches) {
  auto& scratch = batch::scratch_for(queue, batches.data());
  const std::uint64_t first_slot = queue.brackets.used();
  const std::uint32_t available = queue.brackets.available();
  std::uint32_t brackets = 0, filled = 0;
  for (std::size_t i = 0; i < batches.size(); ++i) {
    Info& copy = scratch.batches[i] = batches[i];
    const auto buffers = batch::buffers(copy);
    const auto count = static_cast<std::uint32_t>(buffers.size());
    if (count == 0 || brackets == available || count + 2 > Queue::most_buffers - filled ||
        !batch::takes_brackets(copy))
      continue;
    const Bracket bracket = queue.brackets.at(first_slot + brackets++);
    auto* const entries = &scratch.buffers[filled];
    batch::set_entry(entries[0], bracket.open);
    std::copy(buffers.begin(), buffers.end(), entries + 1);
    batch::set_entry(entries[count + 1], bracket.close);
    batch::set_buffers(copy, entries, count + 2);
    filled += count + 2;
  }
  if (brackets == 0 || !queue.brackets.may_use(first_slot + brackets, channel)) return 0;
  if (available - brackets < Brackets::block_size) channel.hurry();
  return brackets;
}

// For when the driver has returned. `sent` is what went to it in place of `batches`.
template <typename Info>
void report(Channel& channel, const Queue& queue, std::span<const Info> batches, const Info* sent,
            Nanos entered, Nanos in_hook) {
  const Nanos in_driver = now() - entered - in_hook;
  const std::int32_t thread = this_thread_id();
  constexpr bool sparse = std::is_same_v<Info, VkBindSparseInfo>;
  std::uint32_t count = 1;
  for (const Info& info : batches) count += 1 + batch::semaphore_count(info);
  channel.send(count, [&](auto append) {
    std::uint64_t slot = queue.brackets.used();
    std::uint32_t all_buffers = 0;
    for (std::size_t i = 0; i < batches.size(); ++i) {
      batch::each_semaphore(
          batches[i],
          [&](VkSemaphore one, std::uint64_t value) {
            append(events::Wait{{queue.device.key_of(one), value}});
          },
          [&](VkSemaphore one, std::uint64_t value) {
            append(events::Signal{{queue.device.key_of(one), value}});
          });
      const auto buffers = static_cast<std::uint32_t>(batch::buffers(batches[i]).size());
      const bool timed = batch::buffers(sent[i]).size() != buffers;
      const Work::Kind kind = timed         ? Work::Kind::timed
                              : buffers > 0 ? Work::Kind::untimed
                                            : Work::Kind::empty;
      append(events::Submitted{entered, slot, queue.id, kind, sparse});
      slot += timed ? 1 : 0;
      all_buffers += buffers;
    }
    append(events::SubmitCall{entered, thread, short_time(in_driver), short_time(in_hook), all_buffers});
  });
}

template <typename Info, typename Submit>
VkResult submit_measured(Channel& channel, Queue& queue, std::span<const Info> batches, VkFence fence,
                         Submit down) {
  const Nanos entered = now();
  const bool wanted = channel.measuring_frame.load(std::memory_order_relaxed) &&
                      !queue.failed.load(std::memory_order_relaxed);
  const std::uint32_t brackets =
      wanted && batches.size() <= Queue::most_batches ? add_brackets(channel, queue, batches) : 0;
  const Info* const sent = brackets > 0 ? batch::scratch_for(queue, batches.data()).batches : batches.data();

  const std::uint64_t used = queue.brackets.used() + brackets;
  const std::uint64_t allowance = entered - queue.painted_at < hud_counts_for ? slots_under_hud : 0;
  const std::uint64_t unfenced = used - queue.slots_fenced;
  const bool lending = fence == VK_NULL_HANDLE && unfenced >= slots_before_lending + allowance;
  if (lending) fence = queue.checkpoints.spare_fence();

  // Our own part varies little, and costs less than the clock reading that times it.
  if (queue.submit_calls++ % calls_between_timings == 0)
    queue.hook_time = std::min(now() - entered, longest_hook);
  const VkResult result =
      queue.device.note(down(queue.handle, static_cast<std::uint32_t>(batches.size()), sent, fence));
  if (result != VK_SUCCESS) return result;  // a failed submit has used nothing

  report(channel, queue, batches, sent, entered, queue.hook_time);
  queue.brackets.commit(used);
  queue.work_unfenced |= brackets > 0;
  if (lending && fence != VK_NULL_HANDLE) {
    queue.commit_checkpoint();
  } else if (unfenced >= slots_before_own_submit + allowance) {
    queue.submit_checkpoint();
  }
  return result;
}

// Also while nothing is measured, since the HUD may be shown at the very next present.
template <typename Info>
VkResult note_signals(Device& device, VkQueue queue, std::span<const Info> batches, VkResult result) {
  for (const Info& info : batches) {
    const VkQueue origin = result == VK_SUCCESS && !batch::buffers(info).empty() ? queue : VK_NULL_HANDLE;
    batch::each_semaphore(
        info, [](VkSemaphore, std::uint64_t) {},
        [&](VkSemaphore one, std::uint64_t) { device.signal_origins.note(one, origin); });
  }
  return result;
}

// For a call that gets no brackets, but whose work and signals the sampler must know of.
template <typename Info, typename Submit>
VkResult submit_untimed(Channel& channel, const Queue& queue, std::span<const Info> batches, VkFence fence,
                        Submit down) {
  const Nanos entered = now();
  const VkResult result =
      down(queue.handle, static_cast<std::uint32_t>(batches.size()), batches.data(), fence);
  if (result == VK_SUCCESS) report(channel, queue, batches, batches.data(), entered, 0);
  return result;
}

template <typename Info, typename Submit>
VkResult forward(Device& device, VkQueue handle, std::span<const Info> batches, VkFence fence, Submit down) {
  constexpr bool has_commands = !std::is_same_v<Info, VkBindSparseInfo>;
  Queue* const queue = device.measuring() ? device.queue_table.find(bits_of(handle)) : nullptr;
  if (queue == nullptr) {
    const auto count = static_cast<std::uint32_t>(batches.size());
    if (has_commands) device.channel->unseen_submissions.fetch_add(count, std::memory_order_relaxed);
    return down(handle, count, batches.data(), fence);
  }
  if constexpr (has_commands) {
    if (const QueueClaim claim(queue); claim)
      return submit_measured(*device.channel, *queue, batches, fence, down);
  }
  return submit_untimed(*device.channel, *queue, batches, fence, down);
}

template <auto next, typename Info>
VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue handle, std::uint32_t count, const Info* batches,
                                      VkFence fence) {
  Device& device = device_of(handle);
  const std::span all(batches, count);
  return note_signals(device, handle, all, forward(device, handle, all, fence, device.vk.*next));
}

}  // namespace

Hooks submit_hooks() {
  using Calls = vk::DeviceCalls;
  static const Hook hooks[] = {{"vkQueueSubmit", submit<&Calls::QueueSubmit, VkSubmitInfo>},
                               {"vkQueueSubmit2", submit<&Calls::QueueSubmit2, VkSubmitInfo2>},
                               {"vkQueueSubmit2KHR", submit<&Calls::QueueSubmit2KHR, VkSubmitInfo2>},
                               {"vkQueueBindSparse", submit<&Calls::QueueBindSparse, VkBindSparseInfo>}};
  return hooks;
}

}  // namespace ringside
