#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sampler/records.hpp"
#include "sampler/span.hpp"

namespace ringside {

// When a submission changed state, in order. `never` for a change still to come.
struct Passage {
  Nanos submitted = 0, eligible = never, started = never, finished = never;
};

// Adds the time that submissions spend in each state to fixed windows, the same for every queue.
class WindowLedger {
 public:
  explicit WindowLedger(Nanos window) : window_(window) {}

  void add_queue(std::uint32_t queue, Nanos time);
  void remove_queue(std::uint32_t queue);
  void set_measuring(bool measuring, Nanos time);

  void count(std::uint32_t queue, Nanos time, bool measured);

  // Time before the open windows is ignored, and so is time after `until`.
  void add(std::uint32_t queue, const Passage& passage, Nanos until = never);

  // The end of the last whole window before `time`, or unknown if that window is closed already.
  Nanos boundary_before(Nanos time) const;
  void close(Nanos until, std::vector<QueueWindow>& out);

 private:
  struct Account {
    Nanos added = 0;
    bool removed = false;
    std::deque<QueueWindow> open;  // the first begins at open_from_
    std::vector<Span> running;
  };

  QueueWindow& window_at(Account& account, Nanos time) const;
  void spread(Account& account, Span span, Nanos QueueWindow::*total) const;
  void close_account(std::uint32_t queue, Account& account, Nanos until, std::vector<QueueWindow>& out) const;

  Nanos window_;
  Nanos open_from_ = unknown_time;
  std::map<std::uint32_t, Account> accounts_;
  std::vector<Span> measuring_{{0, never}};
};

}  // namespace ringside
