#pragma once

#include "layer/compositing/compositor.hpp"
#include "layer/timing/channel.hpp"

namespace ringside {

// What a present must wait on after the HUD was submitted: our semaphore, then any of the game's that remain.
struct Painting {
  static constexpr std::uint32_t most_waits = 256;

  std::uint32_t wait_count = 0;  // 0 if nothing was submitted
  bool took_waits = false;
  std::array<VkSemaphore, most_waits + 1> waits;
};

// Submits the HUD for every image of a present that has a canvas ready, inside the game's call on that queue.
// A frame drawn on the same queue is simply followed, which spares the driver a wait; otherwise the
// submission takes over the present's waits.
void paint_hud(Channel& channel, const Compositor& compositor, Queue& queue, const VkPresentInfoKHR& present,
               Nanos time, Painting& painting) noexcept;

// For a present that failed without waiting: leaves every semaphore as it was, since the game may try again.
void undo_waits(const Compositor& compositor, Queue& queue, const VkPresentInfoKHR& present,
                const Painting& painting) noexcept;

}  // namespace ringside
