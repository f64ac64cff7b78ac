// Plays empty frames and prints what they cost, as key=value words.
// Options: those of Stage and Window; submits and commands (a frame), threads (that submit), fps (0 is flat
// out), bare (see BareLoop), warm_ms, then ms or frames to measure.
#include <algorithm>
#include <barrier>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <thread>

#include "tests/bench_layer/bare_loop.hpp"

namespace ringside::test {
namespace {

Nanos thread_time() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

Nanos ringside_threads_time() {
  Nanos total = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    Nanos time = 0;
    std::ifstream(task.path() / "comm") >> name;
    if (name.starts_with("ringside") && std::ifstream(task.path() / "schedstat") >> time) total += time;
  }
  return total;
}

std::int64_t resident_kib() {
  std::int64_t size = 0, pages = 0;
  std::ifstream("/proc/self/statm") >> size >> pages;
  return pages * 4;
}

// The submissions of one thread, but for the frame's last, recorded afresh each frame as a game's are.
class Submitter {
 public:
  Submitter(Stage& stage, std::uint32_t family, std::int64_t submits, std::int64_t commands)
      : stage_(stage), queue_(stage.queues.at(family)), commands_each_(submits > 0 ? commands / submits : 0) {
    for (Set& set : sets_) {
      set.pool = stage.objects.command_pool(family);
      for (std::int64_t i = 0; i < submits; ++i) {
        set.buffers.push_back(stage.objects.record(
            set.pool, [](auto) {}, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT));
      }
    }
  }

  // With a stamp, each batch has it at both ends.
  void submit_frame(VkCommandBuffer stamp = VK_NULL_HANDLE) {
    const bool stamped = stamp != VK_NULL_HANDLE;
    const Set& set = sets_[frames_++ % sets_.size()];
    if (commands_each_ > 0) vkResetCommandPool(stage_.device.device, set.pool, 0);
    for (const VkCommandBuffer& buffer : set.buffers) {
      if (commands_each_ > 0) record(buffer);
      const VkCommandBuffer bracketed[] = {stamp, buffer, stamp};
      const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = stamped ? 3U : 1U,
                               .pCommandBuffers = stamped ? bracketed : &buffer};
      vkQueueSubmit(queue_, 1, &batch, VK_NULL_HANDLE);
    }
  }

 private:
  struct Set {
    VkCommandPool pool;
    std::vector<VkCommandBuffer> buffers;
  };

  void record(VkCommandBuffer buffer) const {
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    const VkRect2D scissor{{}, {8, 8}};
    vkBeginCommandBuffer(buffer, &begin);
    for (std::int64_t i = 0; i < commands_each_; ++i) vkCmdSetScissor(buffer, 0, 1, &scissor);
    vkEndCommandBuffer(buffer);
  }

  Stage& stage_;
  VkQueue queue_;
  std::int64_t commands_each_;
  std::array<Set, 3> sets_;  // one more than the frames in flight
  std::size_t frames_ = 0;
};

// Further threads that each submit to a queue of their own in every frame.
class Crew {
 public:
  Crew(Stage& stage, std::int64_t threads, std::int64_t submits) : turn_(threads + 1) {
    for (std::int64_t i = 0; i < threads; ++i) {
      threads_.emplace_back(
          [this, submitter = Submitter(stage, static_cast<std::uint32_t>(i + 1), submits, 0)]() mutable {
            for (turn_.arrive_and_wait(); !done_; turn_.arrive_and_wait()) {
              const Nanos before = thread_time();
              submitter.submit_frame();
              time_ += thread_time() - before;
              turn_.arrive_and_wait();
            }
          });
    }
  }
  ~Crew() {
    done_ = true;
    if (!threads_.empty()) turn_.arrive_and_wait();
  }

  // Returns their CPU time.
  Nanos submit_frame() {
    if (threads_.empty()) return 0;
    turn_.arrive_and_wait();
    turn_.arrive_and_wait();
    return time_.exchange(0);
  }

 private:
  std::barrier<> turn_;
  std::atomic<bool> done_{false};
  std::atomic<Nanos> time_{0};
  std::vector<std::jthread> threads_;
};

void play(const Options& options) {
  const Nanos started = now();
  const bool is_bare = options.has("bare");
  Stage stage(is_bare ? BareLoop::with_extension(options) : options,
              is_bare ? BareLoop::features() : nullptr);
  Window window(stage);
  window.frame();
  const Nanos to_first_frame = now() - started;

  const auto bare = is_bare ? std::make_unique<BareLoop>(stage, window) : nullptr;
  const std::int64_t threads = options.number("threads", 1), submits = options.number("submits", 1) / threads;
  Submitter submitter(stage, 0, submits - 1, options.number("commands"));
  Crew crew(stage, threads - 1, submits);
  const Nanos period = options.has("fps") ? second / options.number("fps") : 0;
  Nanos next = now();
  const auto frame = [&] {
    const Nanos others = crew.submit_frame(), before = thread_time();
    submitter.submit_frame(bare ? bare->stamp() : VK_NULL_HANDLE);
    bare ? bare->frame() : window.frame();
    const Nanos cost = thread_time() - before + others;
    if (bare) bare->between_frames();
    if (period > 0) sleep_until(next = std::max(next + period, now() - period));
    return cost;
  };
  for (const Nanos warm = now() + options.number("warm_ms") * millisecond; now() < warm;) frame();

  const std::int64_t resident_before = resident_kib();
  const Nanos begin = now(), ours_before = ringside_threads_time(),
              process_before = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  std::vector<Nanos> costs;
  for (auto frames = options.number("frames"); frames > 0; --frames) frame();
  for (const Nanos end = now() + options.number("ms") * millisecond; costs.empty() || now() < end;)
    costs.push_back(frame());
  const auto elapsed = static_cast<double>(now() - begin), count = static_cast<double>(costs.size());
  const Nanos process = read_clock(CLOCK_PROCESS_CPUTIME_ID) - process_before;
  std::sort(costs.begin(), costs.end());
  std::puts(text("mean_ns={:.0f} p99_ns={} process_ns={:.0f} first_frame_ns={} own_threads_ppm={:.0f} "
                 "fps={:.0f} resident_kib={} growth_kib={}",
                 static_cast<double>(std::accumulate(costs.begin(), costs.end(), Nanos{0})) / count,
                 costs[costs.size() * 99 / 100], static_cast<double>(process) / count, to_first_frame,
                 1e6 * static_cast<double>(ringside_threads_time() - ours_before) / elapsed,
                 count / elapsed * second, resident_kib(), resident_kib() - resident_before)
                .c_str());
}

}  // namespace
}  // namespace ringside::test

int main(int argc, char** argv) try {
  ringside::test::Options options;
  for (int i = 1; i < argc; ++i) options.add(argv[i]);
  ringside::test::play(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
