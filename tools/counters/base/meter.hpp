#pragma once

#include <stdexcept>

#include "sampler/source.hpp"

namespace ringside::counters {

// Open counters, which everyone who reads them shares. It keeps running totals, and each reader takes its own
// differences.
class Meter : public std::enable_shared_from_this<Meter> {
 public:
  virtual ~Meter() = default;

  // Empties the kernel's buffers. A failure is final.
  void poll() noexcept {
    try {
      if (failure_.empty()) drain();
    } catch (const std::exception& error) {
      fail(error);
    }
  }
  bool has_failed() const { return !failure_.empty(); }

  // For readers: polls, and throws the failure if there has been one.
  void update() {
    poll();
    if (has_failed()) throw std::runtime_error(failure_);
  }

 protected:
  void fail(const std::exception& error) { failure_ = error.what(); }

 private:
  virtual void drain() {}

  std::string failure_;
};

}  // namespace ringside::counters
