#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "sampler/sensors/arbiter.hpp"

namespace ringside {

// How a sensor has been doing.
struct SensorStatus {
  std::string source, device, name;
  std::uint64_t reads = 0;
  Nanos last_cost = 0, total_cost = 0;  // by the wall clock
  bool blocked = false;
  std::string error;  // why it has stopped
};

// Runs sensors in rounds, all on one thread that wakes once a round. A sensor that blocks keeps that thread
// and a new one takes over; one that is known to be slow gets a thread for each read. There is no watchdog
// thread: whoever collects notices the block.
class Scheduler : public std::enable_shared_from_this<Scheduler> {
 public:
  // The sensors of one GPU, or of the machine.
  struct Group {
    std::string device;
    std::atomic<bool> suspended{false}, removed{false};
  };
  struct Job {
    Sensor sensor;
    std::string source;
    Rank rank = Rank::driver;
    std::shared_ptr<Group> group;
    bool once = false;
    bool while_suspended = false;
  };

  // With a period of 0, rounds run only in refresh(). `host` is kept alive for the sensors.
  Scheduler(Nanos period, std::shared_ptr<const Host> host) : host_(std::move(host)), period_(period) {}

  void add(Job job);  // it joins the round under way
  void set_demand(SensorDemand demand);
  void collect(Batch& out);
  void refresh(Nanos patience, Batch& out);
  std::vector<SensorStatus> status();
  void stop();

 private:
  struct Slot;
  using Lock = std::unique_lock<std::mutex>;

  void start_leader();
  bool run_aside(const std::shared_ptr<Slot>& slot);  // false if there is no thread to be had
  void lead(std::uint64_t term);
  std::shared_ptr<Slot> next_due();
  void run(Lock& lock, Slot& slot);
  void withhold(Slot& slot, const char* reason);
  void watch();
  Arbiter::Origin origin_of(const Slot& slot) const;

  const std::shared_ptr<const Host> host_;
  const Nanos period_;
  std::mutex mutex_;
  std::condition_variable wake_, progress_;
  std::vector<std::shared_ptr<Slot>> slots_;
  Arbiter arbiter_;
  SensorDemand demand_ = SensorDemand::none;
  std::uint64_t term_ = 0;  // the leading thread's number
  std::uint64_t added_ = 0;
  std::shared_ptr<Slot> leader_is_in_;
  std::size_t cursor_ = 0;  // the next slot of this round
  Nanos round_began_ = 0, round_spacing_ = 0;
  bool in_round_ = false, round_wanted_ = false, stopped_ = false;
};

}  // namespace ringside
