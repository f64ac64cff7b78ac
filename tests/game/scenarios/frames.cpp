#include "tests/game/scenario.hpp"

namespace ringside::test {

// An ordinary game. Each frame has `submits` submissions, `gap_us` apart, of `work_us` on the fake GPU, and
// lasts at least `frame_us`. With `chained`, each waits for the one before through a timeline semaphore.
SCENARIO(frames) {
  Stage stage(options);
  Window window(stage);
  const Nanos gap = options.number("gap_us") * microsecond,
              period = options.number("frame_us", 5000) * microsecond;
  const VkCommandBuffer work = stage.work(window.family, options.number("work_us") * microsecond);
  const VkSemaphore chain =
      options.has("chained") ? vk::timeline_semaphore(stage.device, stage.objects) : VK_NULL_HANDLE;
  std::uint64_t links = 0;
  for (std::int64_t frame = 0; playing(options, frame); ++frame) {
    const Nanos begin = now();
    for (auto i = options.number("submits", 1); i > 1; --i) {
      vk::Submit batch{{work}};
      if (chain != VK_NULL_HANDLE) batch = {{work}, {{chain, links}}, {{chain, links + 1}}};
      ++links;
      vk::submit(stage.queues[window.family], batch);
      if (gap > 0) idle_for(gap);
    }
    window.frame({work});
    if (gap > 0) idle_for(gap);
    if (period > 0) sleep_until(begin + period);
    let_sampler_catch_up();
    if (frame == 0) say("playing");
  }
}

}  // namespace ringside::test
