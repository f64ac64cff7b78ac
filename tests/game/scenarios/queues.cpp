// Loads whose depths are known, for the fake driver on a scripted clock.
#include <thread>

#include "tests/game/scenario.hpp"

namespace ringside::test {
namespace {

constexpr Nanos ms = millisecond;

void submit_as(const Stage& stage, VkQueue queue, const vk::Submit& batch) {
  const std::string form = stage.options.word("form", "vkQueueSubmit");
  if (form == "vkQueueSubmit") return vk::submit(queue, batch);
  const auto infos = [](const std::vector<vk::SemaphoreValue>& points) {
    std::vector<VkSemaphoreSubmitInfo> list;
    list.reserve(points.size());
    for (const auto [semaphore, value] : points) {
      // A binary semaphore's value is ignored, and so may be anything.
      list.push_back({VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore, value != 0 ? value : 12345,
                      VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT});
    }
    return list;
  };
  const auto waits = infos(batch.waits), signals = infos(batch.signals);
  const VkCommandBufferSubmitInfo commands{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                           batch.commands.empty() ? nullptr : batch.commands[0]};
  const auto size = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
  const VkSubmitInfo2 info{VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                           nullptr,
                           0,
                           size(waits),
                           waits.data(),
                           size(batch.commands),
                           &commands,
                           size(signals),
                           signals.data()};
  vk::check(reinterpret_cast<PFN_vkQueueSubmit2>(vkGetDeviceProcAddr(stage.device.device, form.c_str()))(
                queue, 1, &info, batch.fence),
            "submitting");
}

// Presents once, which starts a capture.
void open_with_a_frame(Window& window) {
  window.frame();
  let_sampler_catch_up();
}

}  // namespace

// Every 20 ms, at once:
//   graphics  4 ms that waits for compute's second batch, submitted later; then 2 ms with no wait
//   compute   3 ms that waits for the transfer, through an empty batch; then 1 ms
//   transfer  2 ms that waits for the host, which signals 5 ms later
SCENARIO(three_queues) {
  Stage stage(options);
  Window window(stage);
  const VkSemaphore host = vk::timeline_semaphore(stage.device, stage.objects),
                    computed = vk::timeline_semaphore(stage.device, stage.objects);
  const VkSemaphore copied = stage.objects.semaphore(), relayed = stage.objects.semaphore();
  const auto& queues = stage.queues;
  for (std::uint64_t frame = 1; frame <= 200; ++frame) {
    const Nanos begin = now();
    window.frame();
    submit_as(stage, queues[0], {{stage.work(0, 4 * ms)}, {{computed, frame}}});
    submit_as(stage, queues[0], {{stage.work(0, 2 * ms)}});
    submit_as(stage, queues[2], {{stage.work(2, 2 * ms)}, {{host, frame}}, {{copied}}});
    submit_as(stage, queues[1], {{}, {{copied}}, {{relayed}}});
    submit_as(stage, queues[1], {{stage.work(1, 3 * ms)}, {{relayed}}});
    submit_as(stage, queues[1], {{stage.work(1, 1 * ms)}, {}, {{computed, frame}}});
    sleep_until(begin + 5 * ms);
    if (frame % 3 == 0) let_sampler_catch_up();
    vk::signal_from_host(stage.device, {host, frame});
    sleep_until(begin + 20 * ms);
    let_sampler_catch_up();
  }
}

// Every 10 ms, a batch of 4 ms that is submitted again until the driver takes it.
SCENARIO(retried) {
  Stage stage(options);
  const VkCommandBuffer work = stage.work(0, 4 * ms);
  const VkSubmitInfo batch{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &work};
  for (int step = 0; step < 400; ++step, idle_for(10 * ms), let_sampler_catch_up()) {
    while (vkQueueSubmit(stage.queues[0], 1, &batch, VK_NULL_HANDLE) != VK_SUCCESS) say("again");
  }
}

// A protected batch, which cannot be timed, that runs for 5 s.
SCENARIO(unmeasured_hang) {
  Stage stage(options);
  Window window(stage);
  for (int frame = 0; frame < 30; ++frame, idle_for(10 * ms)) open_with_a_frame(window);
  const Window::Image image = window.draw();
  const VkCommandBuffer endless =
      stage.record(0, [](VkCommandBuffer commands) { vkCmdDispatch(commands, 5'000'000, 1, 1); });
  const VkProtectedSubmitInfo protection{VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO, nullptr, VK_TRUE};
  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .pNext = &protection,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &endless};
  vk::check(vkQueueSubmit(stage.queues[0], 1, &batch, VK_NULL_HANDLE), "submitting");
  window.present(image);
  for (int step = 0; step < 60; ++step, idle_for(50 * ms)) let_sampler_catch_up();
  std::exit(0);
}

// A batch that runs for 5 s, with two more behind it.
SCENARIO(hang) {
  Stage stage(options);
  Window window(stage);
  open_with_a_frame(window);
  vk::submit(stage.queues[0],
             {{stage.record(0, [](VkCommandBuffer commands) { vkCmdDispatch(commands, 5'000'000, 1, 1); })}});
  for (int i = 0; i < 2; ++i) vk::submit(stage.queues[0], {{stage.work(0, ms)}});
  for (int step = 0; step < 60; ++step) {
    idle_for(50 * ms);
    let_sampler_catch_up();
  }
  std::exit(0);
}

// `count` batches behind a semaphore, which the same thread signals only afterwards.
SCENARIO(gate) {
  Stage stage(options);
  Window window(stage);
  open_with_a_frame(window);
  const VkSemaphore gate = vk::timeline_semaphore(stage.device, stage.objects);
  const VkCommandBuffer work = stage.work(0, 0);
  vk::submit(stage.queues[0], {{work}, {{gate, 1}}});
  for (auto i = options.number("count"); i > 1; --i) vk::submit(stage.queues[0], {{work}});
  say("held");
  for (std::int64_t step = 0; playing(options, step); ++step) {
    idle_for(50 * ms);
    let_sampler_catch_up();
  }
  vk::signal_from_host(stage.device, {gate, 1});
  for (int frame = 0; frame < 50; ++frame) {
    open_with_a_frame(window);
    idle_for(10 * ms);
  }
}

// A batch of 10 ms, and behind it one that waits 4 ms for the host. With `relay`, it waits through an empty
// batch on that family's queue.
SCENARIO(released_early) {
  Stage stage(options);
  Window window(stage);
  open_with_a_frame(window);
  const VkSemaphore host = vk::timeline_semaphore(stage.device, stage.objects);
  vk::submit(stage.queues[1], {{stage.work(1, 10 * ms)}});
  vk::SemaphoreValue awaited{host, 1};
  if (options.has("relay")) {
    const VkSemaphore relayed = stage.objects.semaphore();
    vk::submit(stage.queues[options.number("relay")], {{}, {awaited}, {{relayed}}});
    awaited = {relayed};
  }
  vk::submit(stage.queues[1], {{stage.work(1, ms)}, {awaited}});
  idle_for(4 * ms);
  vk::signal_from_host(stage.device, {host, 1});
  idle_for(200 * ms);
  let_sampler_catch_up();
}

// A 2 ms batch that waits for a sparse binding, which waits 5 ms for the host. With `mixed`, the binding's
// queue has had commands too.
SCENARIO(sparse) {
  Stage stage(options);
  Window window(stage);
  open_with_a_frame(window);
  const VkSemaphore host = vk::timeline_semaphore(stage.device, stage.objects),
                    bound = stage.objects.semaphore();
  const std::uint64_t one = 1;
  const VkTimelineSemaphoreSubmitInfo value{VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 1,
                                            &one};
  const VkBindSparseInfo bind{.sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO,
                              .pNext = &value,
                              .waitSemaphoreCount = 1,
                              .pWaitSemaphores = &host,
                              .signalSemaphoreCount = 1,
                              .pSignalSemaphores = &bound};
  if (options.has("mixed")) vk::submit(stage.queues[2], {{stage.work(2, 0)}});
  vk::check(vkQueueBindSparse(stage.queues[2], 1, &bind, VK_NULL_HANDLE), "binding");
  vk::submit(stage.queues[1], {{stage.work(1, 2 * ms)}, {{bound}}});
  idle_for(5 * ms);
  vk::signal_from_host(stage.device, {host, 1});
  idle_for(200 * ms);
  let_sampler_catch_up();
}

// Four threads submit while the main one presents from the compute queue. With `shared` they all use one
// internally synchronised queue; otherwise each has its own.
SCENARIO(threads) {
  const vk::Instance instance;
  const VkDeviceQueueCreateFlags flags = options.has("shared") ? 4 : 0;
  const float priorities[4] = {};
  const VkDeviceQueueCreateInfo wanted{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, flags, 0, 4, priorities};
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &wanted};
  vk::Context vk;
  vk::check(vkCreateDevice(instance.gpus()[0], &info, nullptr, &vk.device), "making a device");
  vk.load(vk.device, vkGetDeviceProcAddr);
  Stage stage(options);
  Window window(stage);
  {
    vk::Objects objects(vk);
    const VkCommandBuffer work = objects.record(
        objects.command_pool(0), [](auto) {}, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    std::vector<std::jthread> threads;
    for (std::uint32_t i = 0; i < 4; ++i) {
      threads.emplace_back([&, i] {
        const VkDeviceQueueInfo2 which{VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, nullptr, flags, 0,
                                       flags != 0 ? 0 : i};
        VkQueue queue = VK_NULL_HANDLE;
        vkGetDeviceQueue2(vk.device, &which, &queue);
        for (int submits = 0; submits < 2000; ++submits) {
          vk::submit(queue, {{work}});
          if (submits % 4 == 0) idle_for(ms);
        }
      });
    }
    for (int frame = 0; frame < 100; ++frame, idle_for(5 * ms)) {
      vk::submit(stage.queues[0], {{stage.work(0, 0)}});
      window.frame();
    }
    threads.clear();
    vkDeviceWaitIdle(vk.device);
  }
  vkDestroyDevice(vk.device, nullptr);
}

}  // namespace ringside::test
