#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include "sampler/sensors/host.hpp"

namespace ringside {

// A process's descriptor on a DRM node.
struct DrmFile {
  std::int32_t pid = 0;
  std::int32_t descriptor = 0;
  std::string node;        // "renderD128"
  std::uint64_t scan = 0;  // changes whenever the process's descriptors were listed again

  bool operator==(const DrmFile&) const = default;
};

// Looks at every descriptor of a process.
std::vector<DrmFile> drm_files_of(const Host& host, std::int32_t pid);

// Keeps track of all DRM files without walking /proc. Once a second it looks into the processes that have
// run: all of them if something has opened a DRM node, otherwise only those that a watch would miss.
class DrmFileFinder {
 public:
  using Files = std::shared_ptr<const std::vector<DrmFile>>;

  Files find(const Host& host);  // any thread

 private:
  struct Process {
    std::uint64_t activity = 0;
    std::vector<DrmFile> files;
    std::uint64_t first_seen_in = 0, seen_in = 0;
    bool has_own_nodes = false;
  };

  bool owes_full_sweep(const Host& host);
  void sweep(const Host& host, bool full);

  std::mutex mutex_;
  Descriptor watch_;
  std::unordered_map<std::int32_t, Process> processes_;
  Files files_;
  std::uint64_t sweeps_ = 0;
  int sweeps_owed_ = 0;
  Nanos last_sweep_ = unknown_time, last_full_sweep_ = unknown_time;
};

// Whether other processes are out of sight, as they are from a container with its own user or PID namespace.
bool is_confined(const Host& host);

std::string process_name(const Host& host, std::int32_t pid);  // printable; empty if it has gone
bool is_or_descends_from(const Host& host, std::int32_t pid, std::int32_t ancestor);

}  // namespace ringside
