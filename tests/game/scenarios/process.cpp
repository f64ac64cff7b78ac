// What a game does to its own process, and what it may notice of ours.
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <optional>
#include <thread>

#include "tests/game/scenario.hpp"

std::string_view embedded_nothing_comp();

namespace ringside::test {
namespace {

namespace fs = std::filesystem;

std::ptrdiff_t entries_in(const char* folder) { return std::distance(fs::directory_iterator(folder), {}); }

// Heap in KiB, threads and descriptors. The least of many looks leaves out a thread that is ending, and a
// file that a sensor is reading.
void say_footprint() {
  std::ptrdiff_t threads = PTRDIFF_MAX, descriptors = PTRDIFF_MAX;
  for (int look = 0; look < 20; ++look) {
    usleep(10'000);
    threads = std::min(threads, entries_in("/proc/self/task"));
    descriptors = std::min(descriptors, entries_in("/proc/self/fd"));
  }
  const auto heap = mallinfo2();
  say(text("{} {} {}", (heap.uordblks + heap.hblkhd) / 1024, threads, descriptors));
}

void play_frames(Window& window, int count) {
  for (int frame = 0; frame < count; ++frame, idle_for(5 * millisecond)) window.frame();
}

std::vector<pid_t> our_threads() {
  std::vector<pid_t> threads;
  for (const auto& task : fs::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    if (name.starts_with("ringside")) threads.push_back(std::stoi(task.path().filename()));
  }
  return threads;
}

void run_a_shader(Stage& stage) {
  const auto layout = stage.objects.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                         {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO});
  const VkPipeline pipeline = stage.objects.compute_pipeline(layout, embedded_nothing_comp());
  vk::submit(stage.queues[0], {{stage.record(0, [&](VkCommandBuffer commands) {
               vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
               vkCmdDispatch(commands, 1, 1, 1);
             })}});
  vkQueueWaitIdle(stage.queues[0]);
}

}  // namespace

// Does one `thing` `count` times, and says its footprint after a fifth of them and at the end.
SCENARIO(repeat) {
  const std::string thing = options.word("thing");
  const std::int64_t count = options.number("count");
  std::optional<Stage> stage;
  std::optional<Window> window;
  if (thing != "instance") stage.emplace(options);
  if (thing == "swapchain" || thing == "frame") window.emplace(*stage);
  for (std::int64_t i = 1; i <= count; ++i) {
    if (thing == "instance") {
      Stage brief(options);
      Window(brief).frame();
    } else if (thing == "swapchain") {
      window->recreate({static_cast<std::uint32_t>(400 + i % 100), 400});
      for (int frame = 0; frame < 3; ++frame, idle_for(20 * millisecond), let_sampler_catch_up())
        window->frame();
    } else {
      thing == "frame" ? window->frame() : vk::submit(stage->queues[0], {{stage->work(0, 0)}});
      idle_for(thing == "frame" ? 7 * millisecond : 100 * microsecond);
      if (i % (thing == "frame" ? 14 : 500) == 0) let_sampler_catch_up();
    }
    if (i == count / 5 || i == count) say_footprint();
  }
}

// Only lists the GPUs, and says its footprint.
SCENARIO(lists_gpus) {
  const vk::Instance instance;
  expect(!instance.gpus().empty(), "a GPU");
  say_footprint();
}

// Exits with 42 after `after_us`, from this thread or with `aside` from another, in mid-frame.
SCENARIO(exit) {
  static auto* const stage = new Stage(options);
  static auto* const window = new Window(*stage);
  if (options.has("shader")) run_a_shader(*stage);
  const Nanos end = now() + options.number("after_us") * microsecond;
  if (options.has("aside")) {
    std::thread([end] {
      sleep_until(end);
      std::exit(42);
    }).detach();
  }
  for (;; idle_for(100 * microsecond)) {
    const Window::Image image = window->draw();
    if (!options.has("aside") && now() >= end) std::exit(42);
    window->present(image);
  }
}

// Ends a thread that is waiting for a fence, as Wine does: with pthread_exit from a signal handler.
SCENARIO(end_thread) {
  static auto* const stage = new Stage(options);
  std::signal(SIGQUIT, [](int) { pthread_exit(nullptr); });
  std::thread waiter([] {
    const VkFence never_signalled = stage->objects.fence();
    say("waiting");
    vkWaitForFences(stage->device.device, 1, &never_signalled, VK_TRUE, UINT64_MAX);
  });
  idle_for(300 * millisecond);
  pthread_kill(waiter.native_handle(), SIGQUIT);
  waiter.join();
  say("ended");
}

// Forks under load. Children exit normally, or run a program that lists the descriptors that it was given.
SCENARIO(fork) {
  Stage stage(options);
  Window window(stage);
  for (int i = 0; i < 40; ++i) {
    play_frames(window, 2);
    const pid_t child = fork();
    if (child == 0 && i == 39) execlp("ls", "ls", "/proc/self/fd", nullptr);
    if (child == 0) std::exit(7);
    int status = 0;
    waitpid(child, &status, 0);
    expect(WIFEXITED(status) && WEXITSTATUS(status) == (i == 39 ? 0 : 7), "the child's own exit code");
  }
}

// Says whether a new device's submits go through Ringside, in a forked child and then in its parent.
SCENARIO(fork_and_play) {
  const auto say_if_hooked = [&] {
    const Stage stage(options);
    Dl_info owner{};
    dladdr(reinterpret_cast<void*>(vkGetDeviceProcAddr(stage.device.device, "vkQueueSubmit")), &owner);
    say(text("{}", fs::path(owner.dli_fname).filename() == "libringside.so"));
  };
  const Stage first(options);
  const pid_t child = fork();
  if (child != 0) waitpid(child, nullptr, 0);
  say_if_hooked();
  if (child == 0) std::_Exit(0);
}

// Takes its signals with sigwait, runs a profiling timer, and is pinned to one core at another policy.
SCENARIO(signals) {
  cpu_set_t allowed, one;
  sched_getaffinity(0, sizeof allowed, &allowed);
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  const sched_param none{};
  sched_setscheduler(0, SCHED_BATCH, &none);
  std::signal(SIGPROF, [](int) {});
  const itimerval rapid{{0, 100}, {0, 100}};
  setitimer(ITIMER_PROF, &rapid, nullptr);

  Stage stage(options);
  Window window(stage);
  play_frames(window, 60);
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
  kill(getpid(), SIGTERM);
  play_frames(window, 20);
  int received = 0;
  sigwait(&awaited, &received);

  expect(our_threads().size() >= 3, "Ringside's threads");
  for (const pid_t thread : our_threads()) {
    cpu_set_t theirs;
    if (sched_getaffinity(thread, sizeof theirs, &theirs) != 0) continue;
    expect(CPU_COUNT(&theirs) >= CPU_COUNT(&allowed), "no inherited affinity");
    expect(sched_getscheduler(thread) == SCHED_OTHER, "no inherited policy");
  }
  for (const int number : {SIGPIPE, SIGSEGV, SIGINT, SIGCHLD, SIGABRT}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    say(text("{} {}", number, action.sa_handler == SIG_DFL));
  }
}

// Uses a decimal comma, and says a number with it at the end.
SCENARIO(locale) {
  if (options.has("comma")) std::locale::global(std::locale("de_DE.UTF-8"));
  Stage stage(options);
  Window window(stage);
  for (int frame = 0; frame < 150; ++frame, idle_for(7300 * microsecond), let_sampler_catch_up()) {
    window.frame({stage.work(0, 1234 * microsecond)});
  }
  std::printf("%.1f\n", 1.5);
}

// Starts Vulkan twice, as a game does after its video settings change.
SCENARIO(restart) {
  for (int run = 0; run < 2; ++run) {
    Stage stage(options);
    Window window(stage);
    play_frames(window, 30);
  }
}

}  // namespace ringside::test

// The game has an ImGui and an spdlog of its own, of other versions, and exports them. Ringside must use
// neither.
#pragma GCC visibility push(default)
struct ImGuiContext;
struct ImFontAtlas;
ImGuiContext* GImGui = reinterpret_cast<ImGuiContext*>(16);
namespace ImGui {
ImGuiContext* CreateContext(ImFontAtlas*) { std::abort(); }
void NewFrame() { std::abort(); }
}  // namespace ImGui
namespace spdlog::details::os {
std::size_t thread_id() { std::abort(); }
}  // namespace spdlog::details::os
#pragma GCC visibility pop
