#include "sampler/thread_watch.hpp"

#include <dirent.h>
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr Nanos shortest_interval = 40 * millisecond;
constexpr Nanos listing_interval = second;
// A thread that has been idle this long is read only when the threads are listed.
constexpr Nanos idle_after = 10 * second;
constexpr Nanos least_work = 200 * microsecond;
// The wait for a core costs a file to read, so only this many threads have it.
constexpr std::size_t busiest_count = 4;

// The kernel's encoding of a thread's scheduler clock, as pthread_getcpuclockid makes it.
clockid_t cpu_clock_of(std::int32_t thread) {
  return static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3 | 6);
}

Descriptor open_about(std::int32_t thread, std::string_view name) {
  return Descriptor(open(text("/proc/self/task/{}/{}", thread, name).c_str(), O_RDONLY | O_CLOEXEC));
}

std::string content_of(const Descriptor& file) {
  std::array<char, 80> buffer{};
  return pread(file.get(), buffer.data(), buffer.size() - 1, 0) > 0 ? buffer.data() : "";
}

// The file holds the time on a core, the time waiting for one, and a count.
Nanos time_starved(std::int32_t thread, Descriptor& schedstat) {
  if (!schedstat) schedstat = open_about(thread, "schedstat");
  const std::string figures = content_of(schedstat);
  const std::size_t space = figures.find(' ');
  return space == std::string::npos ? unknown_time : std::strtoll(&figures[space], nullptr, 10);
}

bool belongs_to_game(std::int32_t thread) {
  const std::string name = content_of(open_about(thread, "comm"));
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

Nanos ThreadWatch::least_recent_work_of_busiest() const {
  std::array<Nanos, busiest_count> busiest{};
  for (const auto& [id, thread] : threads_) {
    Nanos& least = *std::min_element(busiest.begin(), busiest.end());
    if (thread.the_games) least = std::max(least, thread.recent_work);
  }
  return std::max(least_work, *std::min_element(busiest.begin(), busiest.end()));
}

void ThreadWatch::sample(Nanos time, std::vector<ThreadLoad>& out) {
  if (time - sampled_at_ < shortest_interval) return;
  sampled_at_ = time;
  if (threads_.empty()) began_at_ = time;
  // A game starts most of its threads early.
  const bool listing =
      threads_.empty() || time - listed_at_ >= std::min(listing_interval, (time - began_at_) / 4);
  if (listing) {
    list_threads(time);
    listed_at_ = time;
  }
  const Nanos busy_from = least_recent_work_of_busiest();
  for (auto& [id, thread] : threads_) {
    if (!thread.the_games || (!listing && time - thread.worked_at > idle_after)) continue;
    const Nanos cpu = read_clock(cpu_clock_of(id));

    const auto gain = [](Nanos before, Nanos after) {
      return known(before) && known(after) ? after - before : 0;
    };
    const bool is_busy = std::max(thread.recent_work, gain(thread.cpu, cpu)) >= busy_from;
    const Nanos starved = is_busy || !known(thread.cpu) ? time_starved(id, thread.schedstat) : unknown_time;
    if (!is_busy && thread.recent_work < busy_from / 2) thread.schedstat = {};
    const ThreadLoad load{id, thread.read_at, time, gain(thread.cpu, cpu), gain(thread.starved, starved)};
    if (load.cpu + load.starved >= least_work) {
      out.push_back(load);
      thread.worked_at = time;
    }
    thread.recent_work += load.cpu - thread.recent_work / 8;
    thread.starved = starved;
    thread.cpu = cpu;
    thread.read_at = time;
  }
}

}  // namespace ringside
