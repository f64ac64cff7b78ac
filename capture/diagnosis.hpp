#pragma once

#include <memory>
#include <vector>

#include "sampler/findings.hpp"
#include "sampler/records.hpp"

namespace ringside {

// Says what bounds a game and why a frame was slow. The HUD and the reports both use it, so they agree.
// It needs no submissions, only the other records, and its memory does not grow with the run.
class Diagnosis {
 public:
  explicit Diagnosis(const Subject& subject);
  ~Diagnosis();

  // Appends the hitches that have become certain, which takes a few frames after each.
  void add(const Batch& batch, std::vector<Hitch>& hitches);
  void finish(std::vector<Hitch>& hitches);

  Verdict verdict() const;  // now; steady
  Verdict overall() const;  // over the whole run
  Nanos time_under(Cause verdict) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ringside
