#pragma once

#include <atomic>

namespace ringside::control {

// While this lives, a forked child closes its copy of the descriptor. CLOEXEC alone would let a child that
// never calls exec keep a socket open after the game has gone. Destroy this before closing the descriptor.
class ParentOnly {
 public:
  explicit ParentOnly(int descriptor);
  ~ParentOnly();
  ParentOnly(const ParentOnly&) = delete;
  ParentOnly& operator=(const ParentOnly&) = delete;

 private:
  std::atomic<int>* slot_ = nullptr;
};

}  // namespace ringside::control
