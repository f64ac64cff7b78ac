#include "sampler/timeline.hpp"

#include <unordered_map>

#include "sampler/window_ledger.hpp"

namespace ringside {
namespace {

// Work held behind a wait piles up. Past this much in a stream, what is not timed is no longer followed.
constexpr std::size_t most_pending = 4096;

// When each semaphore reached its recent values: `never` for a signal still to come, and unknown for one that
// will get no time. Those are listed too, or a wait for one would be matched with the next that has a time.
class SignalHistory {
 public:
  void add(SyncPoint point, Nanos time) {
    std::vector<Signal>& signals = objects_[point.object];
    const auto place = signals.begin() + (first_reaching(signals, point.value) - signals.cbegin());
    if (place != signals.end() && place->value == point.value) {
      place->time = time;
      return;
    }
    if (signals.size() == 1) grown_.push_back(point.object);
    signals.insert(place, {point.value, time});
  }

  Nanos time_of(SyncPoint point) const {
    const auto found = objects_.find(point.object);
    if (found == objects_.end()) return never;
    const auto signal = first_reaching(found->second, point.value);
    return signal == found->second.end() ? never : signal->time;
  }

  void forget(std::uint64_t object) { forgotten_.push_back(object); }

  // Every wait submitted by `time` has been looked up, so of the signals before it only the last matters.
  void trim(Nanos time) {
    for (const std::uint64_t object : forgotten_) objects_.erase(object);
    forgotten_.clear();
    std::erase_if(grown_, [&](std::uint64_t object) {
      const auto found = objects_.find(object);
      if (found == objects_.end()) return true;
      std::vector<Signal>& signals = found->second;
      auto last = signals.begin();
      while (last + 1 != signals.end() && last[0].time <= time && last[1].time <= time) ++last;
      signals.erase(signals.begin(), last);
      return signals.size() == 1;
    });
  }

 private:
  struct Signal {
    std::uint64_t value;
    Nanos time;
  };

  static std::vector<Signal>::const_iterator first_reaching(const std::vector<Signal>& signals,
                                                            std::uint64_t value) {
    return std::partition_point(signals.begin(), signals.end(),
                                [value](Signal s) { return s.value < value; });
  }

  std::unordered_map<std::uint64_t, std::vector<Signal>> objects_;
  std::vector<std::uint64_t> grown_, forgotten_;
};

struct Entry {
  Work::Kind kind;
  bool external_wait;
  bool abandoned = false, estimated = false;
  std::uint32_t queue;
  std::uint64_t frame;
  Nanos submitted;
  Nanos ready;  // the latest of `submitted` and the waits resolved so far
  Nanos started = never, finished = never;
  std::vector<SyncPoint> open_waits, signals;

  bool timed() const { return kind == Work::Kind::timed || kind == Work::Kind::hud; }
};

// What the work ahead in a stream imposes on the next.
struct Precedent {
  Nanos eligible = 0, finished = 0;
  bool unknown_wait = false;
};

struct Stream {
  std::vector<Entry> pending;  // a deque would allocate for every fourth
  std::uint64_t first_position = 0;
  std::uint64_t started_before = 0, finished_before = 0;  // positions that later work has overtaken
  Precedent precedent;
};

Nanos known_or_unknown(Nanos time) { return time == never ? unknown_time : time; }

}  // namespace

struct Timeline::State {
  Options options;
  WindowLedger ledger{options.window};
  SignalHistory history;
  std::unordered_map<std::uint64_t, Stream> streams;
  std::uint64_t next_position = 1;  // above every position of a stream that has been dropped
  Nanos time = 0;

  Entry* find(Ticket ticket) {
    const auto found = streams.find(ticket.stream);
    if (found == streams.end()) return nullptr;
    const std::uint64_t index = ticket.position - found->second.first_position;
    return index < found->second.pending.size() ? &found->second.pending[index] : nullptr;
  }

  void resolve(Entry& entry) const {
    std::erase_if(entry.open_waits, [&](SyncPoint wait) {
      const Nanos signalled = history.time_of(wait);
      // A signal from outside is not listed, so the one found may even come after the work itself.
      if (signalled > time || (entry.timed() && signalled >= entry.finished && signalled > entry.started))
        return false;
      if (!known(signalled) && entry.timed()) return false;
      entry.external_wait |= !known(signalled);
      entry.ready = std::max(entry.ready, signalled);
      return true;
    });
  }

  // Places an entry after its precedent, and makes it the precedent of the next.
  Submission place(const Entry& entry, Precedent& precedent, Passage& passage) const {
    const bool bounded = entry.external_wait || !entry.open_waits.empty() || precedent.unknown_wait;
    const Nanos ready = std::max(entry.ready, precedent.eligible);
    if (!entry.timed() || entry.abandoned) {
      precedent.eligible = ready;
      precedent.unknown_wait = bounded;
      return {.queue = entry.queue, .frame = entry.frame, .submitted = entry.submitted};
    }
    // A top-of-pipe timestamp can be written before the previous batch has drained.
    const Nanos earliest = options.serial
                               ? std::max(entry.estimated ? entry.submitted : ready, precedent.finished)
                               : entry.submitted;
    passage.submitted = entry.submitted;
    passage.started = std::max(entry.started, earliest);
    passage.finished = std::max(entry.finished, passage.started);
    passage.eligible = bounded ? passage.started : std::min(ready, passage.started);
    precedent = {passage.eligible, passage.finished};
    return {.queue = entry.queue,
            .external_wait = bounded,
            .is_hud = entry.kind == Work::Kind::hud,
            .frame = entry.frame,
            .submitted = entry.submitted,
            .eligible = known_or_unknown(passage.eligible),
            .started = known_or_unknown(passage.started),
            .finished = known_or_unknown(passage.finished)};
  }

  bool can_settle(Stream& stream, Entry& entry, std::size_t backlog, bool patient) const {
    resolve(entry);
    if (!entry.timed()) {
      return entry.open_waits.empty() || stream.first_position < stream.started_before ||
             backlog >= most_pending;
    }
    const auto undecided = [this](SyncPoint wait) { return history.time_of(wait) == never; };
    if (patient && std::any_of(entry.open_waits.begin(), entry.open_waits.end(), undecided)) return false;
    const bool incomplete = entry.started == never || entry.finished == never;
    if (incomplete && stream.first_position < stream.finished_before) entry.abandoned = true;
    return entry.abandoned || entry.finished <= time;
  }

  bool settle(Stream& stream, Batch& out, bool patient) {
    std::vector<Entry>& pending = stream.pending;
    auto next = pending.begin();
    for (; next != pending.end() && can_settle(stream, *next, pending.end() - next, patient);
         ++next, ++stream.first_position) {
      const Entry& entry = *next;
      Passage passage;
      const Submission submission = place(entry, stream.precedent, passage);
      if (entry.timed()) out.submissions.push_back(submission);
      if (known(submission.finished)) {
        if (entry.kind == Work::Kind::timed) ledger.add(entry.queue, passage);
        // It ran, so whatever it waited for had been signalled, unseen, by then.
        for (const SyncPoint wait : entry.open_waits) history.add(wait, passage.started);
      } else if (entry.kind != Work::Kind::untimed && entry.finished == never) {
        const bool timeable = entry.kind == Work::Kind::empty && !stream.precedent.unknown_wait;
        const Nanos ended =
            timeable ? std::max(stream.precedent.eligible, stream.precedent.finished) : unknown_time;
        for (const SyncPoint point : entry.signals) history.add(point, ended);
      }
    }
    const bool progress = next != pending.begin();
    pending.erase(pending.begin(), next);
    return progress;
  }

  // The oldest moment that unfinished work could still change. Also resolves the waits that it can.
  Nanos oldest_unsettled() {
    Nanos oldest = time;
    for (auto& [id, stream] : streams) {
      for (Entry& entry : stream.pending) {
        resolve(entry);
        if (entry.kind == Work::Kind::timed) oldest = std::min(oldest, entry.submitted);
      }
    }
    return oldest;
  }

  void count_unfinished(Nanos until, std::vector<Submission>* out) {
    for (const auto& [id, stream] : streams) {
      Precedent precedent = stream.precedent;
      for (const Entry& entry : stream.pending) {
        Passage passage;
        const Submission submission = place(entry, precedent, passage);
        if (entry.kind != Work::Kind::timed || entry.abandoned) continue;
        ledger.add(entry.queue, passage, until);
        if (out != nullptr) out->push_back(submission);
      }
    }
  }

  void drop_idle_streams() {
    std::erase_if(streams, [this](const auto& entry) {
      const Stream& stream = entry.second;
      const Nanos active = std::max(stream.precedent.eligible, stream.precedent.finished);
      if (!stream.pending.empty() || active > time - options.patience) return false;
      next_position = std::max(next_position, stream.first_position);
      return true;
    });
  }
};

Timeline::Timeline(Options options) : state_(std::make_unique<State>(State{options})) {}
Timeline::~Timeline() = default;

void Timeline::add_queue(std::uint32_t queue, Nanos time) { state_->ledger.add_queue(queue, time); }

void Timeline::remove_queue(std::uint32_t queue) {
  state_->ledger.remove_queue(queue);
  for (auto& [id, stream] : state_->streams) {
    for (Entry& entry : stream.pending) {
      if (entry.queue != queue) continue;
      entry.abandoned = entry.finished == never;
      if (entry.timed()) continue;
      entry.open_waits.clear();
      entry.external_wait = true;
    }
  }
}

Timeline::Ticket Timeline::submit(const Work& work) {
  if (work.kind == Work::Kind::timed || work.kind == Work::Kind::untimed) {
    state_->ledger.count(work.queue, work.submitted, work.kind == Work::Kind::timed);
  }
  const auto [found, created] = state_->streams.try_emplace(work.stream);
  Stream& stream = found->second;
  if (created) stream.first_position = state_->next_position;
  Entry entry{.kind = work.kind,
              .external_wait = work.external_wait,
              .queue = work.queue,
              .frame = work.frame,
              .submitted = work.submitted,
              .ready = work.submitted};
  if (!entry.timed() && stream.pending.size() >= most_pending) return {work.stream, 0};
  for (const SyncPoint point : work.signals)
    state_->history.add(point, work.kind == Work::Kind::untimed ? unknown_time : never);
  entry.open_waits.assign(work.waits.begin(), work.waits.end());
  entry.signals.assign(work.signals.begin(), work.signals.end());
  stream.pending.push_back(std::move(entry));
  return {work.stream, stream.first_position + stream.pending.size() - 1};
}

void Timeline::ready(Ticket ticket, Nanos time) {
  Entry* entry = state_->find(ticket);
  if (entry == nullptr) return;
  entry->open_waits.clear();
  entry->external_wait = false;
  entry->ready = std::max(entry->submitted, time);
}

void Timeline::start(Ticket ticket, Nanos time) {
  Entry* entry = state_->find(ticket);
  if (entry == nullptr) return;
  entry->started = time;
  Stream& stream = state_->streams[ticket.stream];
  stream.started_before = std::max(stream.started_before, ticket.position);
}

void Timeline::finish(Ticket ticket, Nanos time) {
  Entry* entry = state_->find(ticket);
  if (entry == nullptr) return;
  entry->finished = time;
  if (entry->started == never) entry->abandoned = true;
  for (const SyncPoint point : entry->signals) state_->history.add(point, time);
  Stream& stream = state_->streams[ticket.stream];
  stream.finished_before = std::max(stream.finished_before, ticket.position);
}

void Timeline::mark_estimated(Ticket ticket) {
  if (Entry* entry = state_->find(ticket)) entry->estimated = true;
}

void Timeline::abandon(Ticket ticket) {
  if (Entry* entry = state_->find(ticket)) entry->abandoned = true;
}

void Timeline::signal(SyncPoint point, Nanos time) { state_->history.add(point, time); }
void Timeline::forget(std::uint64_t object) { state_->history.forget(object); }
void Timeline::set_measuring(bool measuring, Nanos time) { state_->ledger.set_measuring(measuring, time); }

void Timeline::advance(Nanos time, Batch& out, bool last) {
  State& state = *state_;
  state.time = time;
  std::size_t pending = 0;
  for (const auto& [id, stream] : state.streams) pending += stream.pending.size();
  if (out.submissions.empty()) out.submissions.reserve(pending);
  // An empty batch that settles may release work in a stream that has already had its turn, so finished work
  // waits for those before its signals count as external.
  for (const bool patient : {true, false}) {
    for (bool progress = true; progress;) {
      progress = false;
      for (auto& [id, stream] : state.streams) progress |= state.settle(stream, out, patient);
    }
  }
  const Nanos oldest = state.oldest_unsettled();
  const Nanos until =
      last ? time : state.ledger.boundary_before(std::max(oldest, time - state.options.patience));
  if (known(until)) {
    if (oldest < until) state.count_unfinished(until, last ? &out.submissions : nullptr);
    state.ledger.close(until, out.windows);
  }
  state.history.trim(time);
  state.drop_idle_streams();
}

}  // namespace ringside
