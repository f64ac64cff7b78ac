#include "sampler/sensors/processes.hpp"

#include <sys/inotify.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

// A little under a second, so that a caller with that period never just misses one.
constexpr Nanos sweep_spacing = 900 * millisecond;
// Catches a descriptor that another user's process opened, and handed over much later.
constexpr Nanos unprompted_sweep_spacing = 60 * second;
// A new process may have inherited a descriptor, or be about to enter a container.
constexpr std::uint64_t sweeps_while_new = 5;

constexpr std::string_view node_folder = "/dev/dri";

std::optional<std::int32_t> to_id(std::string_view name) {
  const auto number = take_number(name);
  if (!number || !name.empty() || *number > INT32_MAX) return std::nullopt;
  return static_cast<std::int32_t>(*number);
}

// Each node is watched as well as the folder, since a container may reach it through a mount of its own.
bool add_watches(const Host& host, const Descriptor& watch) {
  const std::string folder = host.path_of(node_folder);
  if (inotify_add_watch(watch.get(), folder.c_str(), IN_CREATE | IN_OPEN) < 0) return false;
  for (const std::string& node : host.list(std::string(node_folder))) {
    if (!node.starts_with("card") && !node.starts_with("renderD")) continue;
    inotify_add_watch(watch.get(), text("{}/{}", folder, node).c_str(), IN_OPEN);
  }
  return true;
}

// Opening the folder itself, as add_watches() and every driver's search do, makes no client.
bool node_was_opened(const Descriptor& watch) {
  bool opened = false;
  std::array<char, 4096> events;
  for (ssize_t size = 0; (size = read(watch.get(), events.data(), events.size())) > 0;) {
    inotify_event event{};
    for (std::size_t at = 0; at < static_cast<std::size_t>(size); at += sizeof event + event.len) {
      std::memcpy(&event, &events[at], sizeof event);
      opened |= (event.mask & IN_ISDIR) == 0;
    }
  }
  return opened;
}

// Docker makes new nodes for each container, and opening those sets off no watch.
bool has_own_nodes(const Host& host, std::int32_t pid) {
  struct stat theirs {};
  struct stat ours {};
  return stat(host.path_of(text("/proc/{}/root{}", pid, node_folder)).c_str(), &theirs) == 0 &&
         stat(host.path_of(node_folder).c_str(), &ours) == 0 &&
         (theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino);
}

}  // namespace

std::vector<DrmFile> drm_files_of(const Host& host, std::int32_t pid) {
  std::vector<DrmFile> files;
  const std::string folder = text("/proc/{}/fd/", pid);
  std::size_t tried = 0, followed = 0;
  for (const std::string& name : host.list(folder)) {
    const std::string target = host.link_target(folder + name);
    // From a container, a process's descriptors can be listed but none can be followed.
    followed += target.empty() ? 0 : 1;
    if (++tried > 3 && followed == 0) break;
    const auto descriptor = to_id(name);
    if (!descriptor || !target.starts_with("/dev/dri/") || target.ends_with(" (deleted)")) continue;
    files.push_back({pid, *descriptor, target.substr(node_folder.size() + 1)});
  }
  return files;
}

bool DrmFileFinder::owes_full_sweep(const Host& host) {
  if (!known(last_sweep_) && host.has_live_nodes() && host.exists(std::string(node_folder))) {
    watch_ = Descriptor(inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
    sweeps_owed_ = 1;
  }
  if (!watch_) return true;

  // Whoever opened the node may be about to pass it on, as a display server does, so look twice.
  if (node_was_opened(watch_)) sweeps_owed_ = 2;
  if (sweeps_owed_ == 0 && host.now() - last_full_sweep_ < unprompted_sweep_spacing) return false;
  sweeps_owed_ = std::max(sweeps_owed_ - 1, 0);
  if (!add_watches(host, watch_)) watch_ = Descriptor();
  return true;
}

void DrmFileFinder::sweep(const Host& host, bool full) {
  last_sweep_ = host.now();
  if (full) last_full_sweep_ = last_sweep_;
  ++sweeps_;
  auto files = std::make_shared<std::vector<DrmFile>>();
  for (const std::string& name : host.list("/proc")) {
    const std::int32_t pid = to_id(name).value_or(0);
    if (pid == 0) continue;
    Process& process = processes_[pid];
    if (process.seen_in == 0) process.first_seen_in = sweeps_;
    const bool is_new = process.first_seen_in > 1 && sweeps_ - process.first_seen_in < sweeps_while_new;
    if (full || is_new || process.has_own_nodes) {
      const auto activity = host.process_activity(pid);
      if (!activity) continue;
      if (process.seen_in == 0 || process.activity != *activity) {
        process.activity = *activity;
        process.has_own_nodes = watch_ && has_own_nodes(host, pid);
        process.files = drm_files_of(host, pid);
        for (DrmFile& file : process.files) file.scan = sweeps_;
      }
    }
    process.seen_in = sweeps_;
    files->insert(files->end(), process.files.begin(), process.files.end());
  }
  std::erase_if(processes_, [this](const auto& entry) { return entry.second.seen_in != sweeps_; });
  if (full || *files != *files_) files_ = std::move(files);
}

DrmFileFinder::Files DrmFileFinder::find(const Host& host) {
  const std::lock_guard lock(mutex_);
  const Nanos waited = known(last_sweep_) ? host.now() - last_sweep_ : sweep_spacing;
  if (host.bundle_steps() > 0) {
    if (waited != 0) sweep(host, true);
  } else if (waited >= sweep_spacing) {
    sweep(host, owes_full_sweep(host));
  }
  return files_;
}

bool is_confined(const Host& host) {
  // The kernel's first namespaces have fixed numbers.
  const std::string user = host.link_target("/proc/self/ns/user"),
                    pid = host.link_target("/proc/self/ns/pid");
  return (!user.empty() && user != "user:[4026531837]") || (!pid.empty() && pid != "pid:[4026531836]");
}

std::string process_name(const Host& host, std::int32_t pid) {
  return printable(host.line(text("/proc/{}/comm", pid)));
}

bool is_or_descends_from(const Host& host, std::int32_t pid, std::int32_t ancestor) {
  for (int generation = 0; generation < 64 && pid > 0 && ancestor > 0; ++generation) {
    if (pid == ancestor) return true;
    pid = to_id(value_after(host.read(text("/proc/{}/status", pid)).content, "PPid:")).value_or(0);
  }
  return false;
}

}  // namespace ringside
