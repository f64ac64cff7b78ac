#pragma once

#include <deque>
#include <thread>

#include "capture/record/packed_batch.hpp"
#include "sampler/snapshot.hpp"

namespace ringside {

// Writes one file on a thread that lasts only as long. Only wait() waits for it.
class WriteJob {
 public:
  struct Plan {
    std::string path;  // a folder gets a name by game and time
    Subject subject;
    Nanos origin = 0;
    Nanos from = INT64_MIN, until = INT64_MAX;  // records outside are left out
    Batch opening;                              // what was declared before, written first and whole
    std::vector<std::string> notes;
    std::deque<PackedRef> batches;
  };
  static constexpr std::size_t most_waiting_memory = 4 << 20;

  explicit WriteJob(Plan plan);
  // A thread that is still stuck in the disk is left behind, with what it needs.
  ~WriteJob();

  // Returns false, and takes nothing, while too much waits for the disk.
  bool offer(const PackedRef& batch);
  void update(const Subject& subject);
  void close(PackedRef last = nullptr, std::string note = {});

  // Until what was offered is in the file, or `deadline` on the monotonic clock has come.
  void wait(Nanos deadline);

  // The state is `recording` until the job is done, then `saved` or `failed`. It has no `since`.
  RecordingStatus status() const;

 private:
  class Shared;
  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace ringside
