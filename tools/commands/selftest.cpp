#include <sys/mman.h>
#include <sys/wait.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>

#include "capture/read/reader.hpp"
#include "sampler/base/descriptor.hpp"
#include "sampler/base/text.hpp"
#include "sampler/queue_load.hpp"
#include "tools/command.hpp"
#include "tools/launch/layer_environment.hpp"
#include "tools/selftest/known_loads.hpp"

namespace ringside::tools {
namespace {

constexpr double busy_tolerance = 3, depth_tolerance = 0.05;

enum class Layer { off, on };

// The layer is chosen when Vulkan starts and ends its capture at exit, so each run is a process of its own.
template <typename Result, typename Work>
std::vector<Result> run_in_child(std::size_t gpu, Layer layer, const std::string& capture, Work work) {
  const Descriptor results(memfd_create("results", MFD_CLOEXEC));
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    enable_layer(capture);
    setenv("RINGSIDE_CONFIG", "detail=full,visible=true,capture_delay=0,capture_duration=0", 1);
    layer == Layer::on ? unsetenv("DISABLE_RINGSIDE") : setenv("DISABLE_RINGSIDE", "1", 1);
    try {
      const vk::Instance instance;
      const auto gpus = instance.gpus();
      if (gpu >= gpus.size())
        throw std::runtime_error(
            text("there is no such GPU. Give --gpu a number from 0 to {}.", gpus.size() - 1));
      const std::vector<Result> made = work(gpus[gpu]);
      if (write(results.get(), made.data(), made.size() * sizeof(Result)) < 0)
        throw std::runtime_error(std::strerror(errno));
    } catch (const std::exception& error) {
      std::fputs(text("ringside: {}\n", error.what()).c_str(), stderr);
      std::exit(1);
    }
    std::exit(0);
  }
  int status = -1;
  if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
    throw std::runtime_error(
        "the test loads did not run. They need a GPU with Vulkan 1.2; `ringside doctor` checks the "
        "installation.");
  }
  std::vector<Result> made(static_cast<std::size_t>(lseek(results.get(), 0, SEEK_END)) / sizeof(Result));
  if (pread(results.get(), made.data(), made.size() * sizeof(Result), 0) < 0)
    throw std::runtime_error(std::strerror(errno));
  return made;
}

struct Measured {
  Subject subject;
  std::vector<QueueInfo> queues;
  std::vector<QueueWindow> windows;
};

Measured read_measured(const std::string& capture) {
  if (!std::filesystem::exists(capture))
    throw std::runtime_error("the layer recorded nothing. `ringside doctor` says whether it loads.");
  Measured all;
  const auto add = [&](const Batch& batch) {
    all.queues.insert(all.queues.end(), batch.queues.begin(), batch.queues.end());
    all.windows.insert(all.windows.end(), batch.windows.begin(), batch.windows.end());
  };
  all.subject = read_capture(capture, {.add = add, .needs_submissions = false}).subject;
  return all;
}

// Over the load's own length, although its windows reach a little into the idle time around it.
QueueLoad load_during(const Measured& measured, Span during) {
  const auto overlaps = [&](const QueueWindow& window) {
    return window.end > during.begin && window.begin < during.end;
  };
  const auto used =
      std::find_if(measured.windows.begin(), measured.windows.end(),
                   [&](const QueueWindow& window) { return overlaps(window) && window.submissions > 0; });
  if (used == measured.windows.end()) return {};
  QueueWindow total{.covered = during.end - during.begin};
  for (const QueueWindow& window : measured.windows) {
    if (window.queue != used->queue || !overlaps(window)) continue;
    for (const auto state :
         {&QueueWindow::busy, &QueueWindow::queued, &QueueWindow::runnable, &QueueWindow::running}) {
      total.*state =
          known(total.*state) && known(window.*state) ? total.*state + window.*state : unknown_time;
    }
  }
  QueueLoadSum sum;
  sum.add(total);
  const auto info = std::find_if(measured.queues.rbegin(), measured.queues.rend(),
                                 [&](auto& queue) { return queue.id == used->queue; });
  return sum.load(info != measured.queues.rend() ? *info : QueueInfo{});
}

enum class Grade { pass, skip, fail };

Grade print_row(const Truth& truth, const QueueLoad& load) {
  const auto length = static_cast<double>(truth.during.end - truth.during.begin);
  bool right = true;
  const auto depth = [&](std::optional<double> measured, Nanos time) {
    const double expected = static_cast<double>(time) / length;
    right &= measured && std::abs(*measured - expected) <= depth_tolerance * std::max(1.0, expected);
    return text("{:>5} /{:5.2f}", measured ? text("{:.2f}", *measured) : "?", expected);
  };
  const double busy = 100 * static_cast<double>(truth.running) / length;
  right = load.busy_percent && std::abs(*load.busy_percent - busy) <= busy_tolerance;
  const std::string depths =
      depth(load.queued, truth.queued) + "  " + depth(load.runnable, truth.runnable) + "  ";
  const std::string running = depth(load.running, truth.running);
  // Vulkan allows a queue without timestamps; saying so is the right answer.
  const Grade grade = right                                                  ? Grade::pass
                      : load.queue.no_busy_reason.ends_with("no timestamps") ? Grade::skip
                                                                             : Grade::fail;
  const std::string& reason = load.queue.no_depths_reason;
  std::puts(text("{:<14}{:<13}{:>5} /{:5.1f}  {}{}  {}{}", text("{} {}", truth.family, load.queue.name),
                 load_names[static_cast<std::size_t>(truth.load)],
                 load.busy_percent ? text("{:.1f}", *load.busy_percent) : "?", busy, depths, running,
                 grade == Grade::pass   ? "pass"
                 : grade == Grade::skip ? "skip"
                                        : "fail",
                 right || reason.empty() ? "" : ": " + reason)
                .c_str());
  return grade;
}

void print_cost(std::size_t gpu) {
  std::array<std::array<Nanos, 3>, 2> times{};
  for (std::size_t round = 0; round < times[0].size(); ++round) {
    for (const Layer layer : {Layer::off, Layer::on}) {
      times[static_cast<std::size_t>(layer)][round] =
          run_in_child<Nanos>(gpu, layer, {}, [](VkPhysicalDevice device) {
            return std::vector{time_a_submit(device)};
          }).at(0);
    }
  }
  for (auto& rounds : times) std::sort(rounds.begin(), rounds.end());
  const auto micros = [](Nanos time) { return static_cast<double>(time) / microsecond; };
  std::puts(text("\nA submit takes the game's thread {:.1f} µs, and measuring it adds {:.1f} µs.",
                 micros(times[0][1]), micros(times[1][1] - times[0][1]))
                .c_str());
}

int self_test(std::size_t gpu) {
  std::string folder = std::filesystem::temp_directory_path() / "ringside-selftest-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    throw std::runtime_error(text("cannot make {}: {}. Set TMPDIR.", folder, std::strerror(errno)));
  const std::unique_ptr<std::string, void (*)(std::string*)> remover(&folder, [](std::string* path) {
    std::error_code ignored;
    std::filesystem::remove_all(*path, ignored);
  });
  std::puts("Running known loads on each queue family, for a few seconds each. Keep the machine idle.");
  const std::string capture = folder + "/loads.jsonl.zst";
  const std::vector<Truth> truths = run_in_child<Truth>(gpu, Layer::on, capture, run_known_loads);
  const Measured measured = read_measured(capture);

  std::puts(text("\n{}  {}\nEach pair is measured / true.\n", printable(measured.subject.gpu_name),
                 printable(measured.subject.driver))
                .c_str());
  std::puts(text("{:<14}{:<13}{:>12}  {:>12}  {:>12}  {:>12}", "family", "load", "busy %", "queued",
                 "runnable", "running")
                .c_str());
  std::array<int, 3> grades{};
  for (const Truth& truth : truths)
    ++grades[static_cast<std::size_t>(print_row(truth, load_during(measured, truth.during)))];
  print_cost(gpu);
  const bool passed =
      grades[static_cast<std::size_t>(Grade::fail)] == 0 && grades[static_cast<std::size_t>(Grade::pass)] > 0;
  std::puts(passed ? "PASS: busy is within 3 points, and each depth within 5% or 0.05."
                   : "FAIL: if this repeats on an idle machine, do not rely on the failed figures, and "
                     "report this output.");
  return passed ? 0 : 1;
}

}  // namespace

Command selftest_command() {
  const auto gpu = std::make_shared<std::int64_t>(0);
  return {.name = "selftest",
          .summary = "Check Ringside's figures and cost on this GPU, against known loads",
          .examples = {"ringside selftest", "ringside selftest --gpu 1"},
          .options = {{"--gpu", gpu.get(), "Which GPU, counting from 0 with discrete ones first", "N"}},
          .run = [gpu] { return self_test(static_cast<std::size_t>(*gpu)); }};
}

}  // namespace ringside::tools
