#include "sampler/window_ledger.hpp"

namespace ringside {

void WindowLedger::add_queue(std::uint32_t queue, Nanos time) {
  if (accounts_.empty()) open_from_ = time;
  accounts_[queue] = {.added = time};
}

void WindowLedger::remove_queue(std::uint32_t queue) {
  if (const auto found = accounts_.find(queue); found != accounts_.end()) found->second.removed = true;
}

void WindowLedger::set_measuring(bool measuring, Nanos time) {
  const bool was_measuring = !measuring_.empty() && measuring_.back().end == never;
  if (measuring && !was_measuring) {
    measuring_.push_back({measuring_.empty() ? time : std::max(time, measuring_.back().end), never});
  }
  if (!measuring && was_measuring) measuring_.back().end = std::max(time, measuring_.back().begin);
}

QueueWindow& WindowLedger::window_at(Account& account, Nanos time) const {
  const auto index = static_cast<std::size_t>(std::max<Nanos>(time - open_from_, 0) / window_);
  while (account.open.size() <= index) {
    const Nanos begin = open_from_ + static_cast<Nanos>(account.open.size()) * window_;
    account.open.push_back({.begin = begin, .end = begin + window_});
  }
  return account.open[index];
}

void WindowLedger::spread(Account& account, Span span, Nanos QueueWindow::*total) const {
  for (Nanos time = std::max({span.begin, open_from_, account.added}); time < span.end;) {
    QueueWindow& window = window_at(account, time);
    window.*total += std::min(span.end, window.end) - time;
    time = window.end;
  }
}

void WindowLedger::count(std::uint32_t queue, Nanos time, bool measured) {
  const auto found = accounts_.find(queue);
  if (found == accounts_.end()) return;
  QueueWindow& window = window_at(found->second, time);
  ++window.submissions;
  window.measured += measured ? 1 : 0;
}

void WindowLedger::add(std::uint32_t queue, const Passage& passage, Nanos until) {
  const auto found = accounts_.find(queue);
  if (found == accounts_.end()) return;
  Account& account = found->second;
  const Span running{passage.started, std::min(passage.finished, until)};
  spread(account, {passage.submitted, std::min(passage.eligible, until)}, &QueueWindow::queued);
  spread(account, {passage.eligible, std::min(passage.started, until)}, &QueueWindow::runnable);
  spread(account, running, &QueueWindow::running);
  if (running.begin < running.end) account.running.push_back(running);
}

Nanos WindowLedger::boundary_before(Nanos time) const {
  if (!known(open_from_) || time < open_from_ + window_) return unknown_time;
  return time - (time - open_from_) % window_;
}

void WindowLedger::close_account(std::uint32_t queue, Account& account, Nanos until,
                                 std::vector<QueueWindow>& out) const {
  merge_spans(account.running);
  for (const Span span : account.running)
    spread(account, {span.begin, std::min(span.end, until)}, &QueueWindow::busy);
  std::erase_if(account.running, [until](Span span) { return span.end <= until; });
  for (const Span span : measuring_)
    spread(account, {span.begin, std::min(span.end, until)}, &QueueWindow::covered);

  for (; !account.open.empty() && account.open.front().begin < until; account.open.pop_front()) {
    QueueWindow window = account.open.front();
    window.queue = queue;
    window.begin = std::max(window.begin, account.added);
    window.end = std::min(window.end, until);
    const Nanos noted = window.covered + window.queued + window.runnable + window.running;
    if (noted > 0 || window.submissions > 0) out.push_back(window);
  }
}

void WindowLedger::close(Nanos until, std::vector<QueueWindow>& out) {
  if (!known(open_from_) || until <= open_from_) return;
  const auto first = static_cast<std::ptrdiff_t>(out.size());
  for (auto& [queue, account] : accounts_) close_account(queue, account, until, out);
  std::stable_sort(out.begin() + first, out.end(),
                   [](auto& left, auto& right) { return left.end < right.end; });
  // After a window that was cut short, the open ones would lie off the new grid.
  if ((until - open_from_) % window_ != 0) {
    for (auto& [queue, account] : accounts_) account.open.clear();
  }
  std::erase_if(accounts_,
                [](const auto& entry) { return entry.second.removed && entry.second.open.empty(); });
  std::erase_if(measuring_, [until](Span span) { return span.end <= until; });
  open_from_ = until;
}

}  // namespace ringside
