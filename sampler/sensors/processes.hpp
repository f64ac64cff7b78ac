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
};

// Looks at every descriptor of a process.
std::vector<DrmFile> drm_files_of(const Host& host, std::int32_t pid);

// Keeps track of all DRM files without walking /proc. It looks only after something has opened a DRM node,
// or once a second where that cannot be watched, and then only into processes that have run.
class DrmFileFinder {
 public:
  using Files = std::shared_ptr<const std::vector<DrmFile>>;

  Files find(const Host& host);  // any thread

 private:
  struct Process {
    std::uint64_t activity = 0;
    std::vector<DrmFile> files;
    std::uint64_t seen_in = 0;
  };

  bool is_due(const Host& host);
  void sweep(const Host& host);

  std::mutex mutex_;
  Descriptor watch_;
  std::unordered_map<std::int32_t, Process> processes_;
  Files files_;
  std::uint64_t sweeps_ = 0;
  int sweeps_owed_ = 0;
  Nanos last_sweep_ = unknown_time;
};

// Whether other processes are out of sight, as they are from a container with its own user or PID namespace.
bool is_confined(const Host& host);

std::string process_name(const Host& host, std::int32_t pid);  // printable; empty if it has gone
bool is_or_descends_from(const Host& host, std::int32_t pid, std::int32_t ancestor);

}  // namespace ringside
