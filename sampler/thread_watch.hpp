#pragma once

#include <map>
#include <vector>

#include "sampler/base/descriptor.hpp"
#include "sampler/records.hpp"

namespace ringside {

// Follows the CPU time of this process's threads, since the busy one may never call Vulkan.
class ThreadWatch {
 public:
  // Appends a load for each thread that worked since the last reading, unless that was too recent.
  void sample(Nanos time, std::vector<ThreadLoad>& out);
  void pause() { threads_.clear(); }

 private:
  struct Watched {
    bool the_games = true;
    bool listed = true;
    Descriptor schedstat;  // open while it is among the busiest
    int named = 0;         // how often its name has been read
    Nanos cpu = unknown_time, read_at = 0;
    Nanos worked_at = 0;
    Nanos recent_work = 0;         // fades by an eighth with each reading
    Nanos starved = unknown_time;  // in all, if it was read last time
  };

  void list_threads(Nanos time);
  Nanos least_recent_work_of_busiest() const;

  std::map<std::int32_t, Watched> threads_;
  Nanos began_at_ = 0, listed_at_ = 0, sampled_at_ = 0;
};

}  // namespace ringside
