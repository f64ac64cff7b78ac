#pragma once

#include "layer/compositing/compositor.hpp"
#include "layer/timing/channel.hpp"

namespace ringside {

// Submits the HUD for every image of a present that has a canvas ready, inside the game's call on that queue.
// The submission takes over the present's waits. Returns the semaphore that the present must wait on instead,
// or null if nothing was submitted.
VkSemaphore paint_hud(Channel& channel, const Compositor& compositor, Queue& queue,
                      const VkPresentInfoKHR& present, Nanos time) noexcept;

// For a present that failed without waiting: hands the signal back to the game's semaphores, which it may use
// again.
void return_waits(const Compositor& compositor, Queue& queue, const VkPresentInfoKHR& present,
                  VkSemaphore painted) noexcept;

}  // namespace ringside
