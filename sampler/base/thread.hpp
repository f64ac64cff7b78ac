#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

#include "sampler/base/clock.hpp"
#include "sampler/base/descriptor.hpp"

namespace ringside {

// Starts a thread named "ringside-<job>" (6 letters of `job` fit) that is a quiet guest in a game: it
// takes none of the game's signals, inherits neither its real-time priority nor its affinity, and logs an
// exception instead of ending the process.
std::thread start_thread(const std::string& job, std::function<void()> body);

// Lets one thread sleep until it is rung, told to stop or its time is up.
class Doorbell {
 public:
  Doorbell();

  void ring() noexcept;
  void stop() noexcept;
  bool stopped() const { return stopped_.load(std::memory_order_acquire); }

  // Returns false once stopped. `forever` waits for a ring.
  bool wait(Nanos timeout);
  static constexpr Nanos forever = -1;

  // For a thread that polls other descriptors too: when this is readable, call wait(0).
  int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
  std::atomic<bool> stopped_{false};
};

// A thread that is stopped and joined when this is destroyed. Declare it after what its body uses.
class Worker {
 public:
  Worker(const std::string& job, std::function<void(Doorbell&)> body);
  ~Worker();

  void ring() noexcept { doorbell_.ring(); }

 private:
  Doorbell doorbell_;
  std::thread thread_;
};

}  // namespace ringside
