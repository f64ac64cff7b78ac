#pragma once

#include <memory>

#include "sampler/snapshot.hpp"

namespace ringside {

// Keeps the last few seconds of records, live or replayed, and sums them up for the panels.
class SnapshotBuilder {
 public:
  SnapshotBuilder();
  ~SnapshotBuilder();

  void add(const Batch& batch);

  // The caller fills in the subject, verdict, hitches and recording status. The submissions of recent frames
  // are copied only `with_timeline`.
  Snapshot build(Nanos time, bool with_timeline);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ringside
