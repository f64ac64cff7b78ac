#include "sampler/thread_watch.hpp"

#include <dirent.h>
#include <fcntl.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "sampler/base/descriptor.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr Nanos shortest_interval = 40 * millisecond;
constexpr Nanos listing_interval = second;
// A thread that has been idle this long is read only when the threads are listed.
constexpr Nanos idle_after = 10 * second;
constexpr Nanos least_work = 200 * microsecond;

// The kernel's encoding of a thread's scheduler clock, as pthread_getcpuclockid makes it.
clockid_t cpu_clock_of(std::int32_t thread) {
  return static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3 | 6);
}

bool belongs_to_game(std::int32_t thread) {
  const Descriptor file(open(text("/proc/self/task/{}/comm", thread).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 32> buffer{};
  if (read(file.get(), buffer.data(), buffer.size() - 1) <= 0) return true;
  const std::string_view name(buffer.data());
  return !name.starts_with("ringside-") && !name.starts_with("llvmpipe");
}

}  // namespace

void ThreadWatch::list_threads(Nanos time) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/proc/self/task"), closedir);
  if (!folder) return;
  for (auto& [id, thread] : threads_) thread.listed = false;
  while (const dirent* entry = readdir(folder.get())) {
    const auto id = static_cast<std::int32_t>(std::strtol(entry->d_name, nullptr, 10));
    if (id <= 0) continue;
    Watched& thread = threads_.try_emplace(id, Watched{.worked_at = time}).first->second;
    // A new thread may not have named itself yet, so it is asked twice.
    if (thread.named < 2) {
      thread.the_games = belongs_to_game(id);
      ++thread.named;
    }
    thread.listed = true;
  }
  std::erase_if(threads_, [](const auto& entry) { return !entry.second.listed; });
}

void ThreadWatch::sample(Nanos time, std::vector<ThreadLoad>& out) {
  if (time - sampled_at_ < shortest_interval) return;
  sampled_at_ = time;
  const bool listing = threads_.empty() || time - listed_at_ >= listing_interval;
  if (listing) {
    list_threads(time);
    listed_at_ = time;
  }
  for (auto& [id, thread] : threads_) {
    if (!thread.the_games || (!listing && time - thread.worked_at > idle_after)) continue;
    const Nanos cpu = read_clock(cpu_clock_of(id));
    if (known(cpu) && known(thread.cpu) && cpu - thread.cpu >= least_work) {
      out.push_back({id, thread.read_at, time, cpu - thread.cpu});
      thread.worked_at = time;
    }
    thread.cpu = cpu;
    thread.read_at = time;
  }
}

}  // namespace ringside
