#pragma once

#include <memory>
#include <vector>

#include "layer/timing/budget.hpp"
#include "layer/timing/queue_reader.hpp"
#include "layer/timing/semaphore_book.hpp"
#include "sampler/frame_assembler.hpp"

namespace ringside {

// Turns the channel's events and the queues' timestamps into records. One thread at a time uses it.
class Collector {
 public:
  // Unless `measure_all`, frames are sampled when measuring each would exceed the budget.
  Collector(Channel& channel, bool measure_all);

  void add_queue(Queue& queue);
  void remove_queues(const TimedDevice& device);  // after a last gather()

  void set_measuring(bool measuring);

  // `exiting` gives up on unfinished work and makes no Vulkan call.
  Batch gather(bool exiting);

  // Whether a software driver has yet to finish its first run of a shader of ours, as of the last check or
  // gathering.
  bool driver_is_compiling() const;
  void check_on_compiler();

  Nanos time_to_next_gather() const { return period_; }
  Nanos first_present() const { return first_present_; }

 private:
  struct Tracked {
    QueueReader reader;
    QueueInfo info;  // unnamed until the game uses it
    bool announced = false;
  };

  void take(const events::Wait& wait);
  void take(const events::Signal& signal);
  void take(const events::Submitted& submitted);
  void take(const events::SubmitCall& call);
  void take(const events::FrameBoundary& boundary);
  void take(const events::TimedCall& call);
  void take(const events::HostSignal& signal);
  void take(const events::TimelineCreated& created);
  void take(const events::SemaphoreLent& lent);
  void take(const events::SemaphoreDestroyed& destroyed);

  std::string free_name_for(const Queue& queue) const;
  void end_budget_period(Nanos time, bool measure_next);
  void keep_budget(Nanos time);
  void announce_queues();
  void withhold_doubtful();
  void adapt_period(Nanos time, double stock_used);

  Channel& channel_;
  bool measure_all_;
  Timeline timeline_;
  FrameAssembler frames_;
  SemaphoreBook semaphores_;
  Budget budget_;
  std::vector<std::unique_ptr<Tracked>> queues_;  // by id; null for a free one

  Batch batch_;
  std::vector<SyncPoint> waits_, signals_;
  bool external_wait_ = false;
  Budget::FrameCost cost_{.measured = true};
  Nanos first_present_ = unknown_time, last_present_ = 0;
  Nanos last_gather_, period_;
};

}  // namespace ringside
