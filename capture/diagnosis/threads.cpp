#include "capture/diagnosis/threads.hpp"

namespace ringside::diagnosis {
namespace {

constexpr std::size_t most_records = 8192, most_threads = 256;

template <typename Record>
void append(std::vector<Record>& records, const Record& record) {
  if (record.end <= record.begin || record.end - record.begin > longest_record) return;
  if (records.size() == most_records) records.erase(records.begin(), records.begin() + most_records / 2);
  records.push_back(record);
}

Nanos& time_in(ThreadUse& use, Call::Kind kind) {
  switch (kind) {
    case Call::Kind::pipeline:
      return use.pipeline;
    case Call::Kind::allocation:
      return use.allocation;
    case Call::Kind::gpu_wait:
      return use.gpu_wait;
    case Call::Kind::display_wait:
      return use.display_wait;
    case Call::Kind::submit:
      break;
  }
  return use.submit;
}

ThreadUse* find_or_add(std::vector<ThreadUse>& uses, std::int32_t thread) {
  for (ThreadUse& use : uses)
    if (use.thread == thread) return &use;
  return uses.size() < most_threads ? &uses.emplace_back(ThreadUse{.thread = thread}) : nullptr;
}

}  // namespace

void Threads::add(const Call& call) { append(calls_, call); }

void Threads::add(ThreadLoad load) {
  load.cpu = std::max<Nanos>(0, std::min(load.cpu, load.end - load.begin));
  // The kernel counts a wait for a core when it ends, so it may be longer than the reading.
  load.starved = std::clamp<Nanos>(load.starved, 0, longest_record);
  append(loads_, load);
}

void Threads::forget_before(Nanos time) {
  const auto is_old = [time](const auto& record) { return record.end < time; };
  std::erase_if(calls_, is_old);
  std::erase_if(loads_, is_old);
}

std::vector<ThreadUse> Threads::use_in(Span span) const {
  std::vector<ThreadUse> uses;
  for (const Call& call : calls_) {
    const Nanos inside = span.overlap(call.begin, call.end);
    if (ThreadUse* use = inside > 0 ? find_or_add(uses, call.thread) : nullptr)
      time_in(*use, call.kind) += inside;
  }

  // A late reading must not make its thread look idle.
  Nanos read_until = span.begin;
  for (const ThreadLoad& load : loads_) read_until = std::max(read_until, load.end);
  const Nanos covered = std::max(span.overlap(span.begin, read_until), span.length() / 2);
  for (const ThreadLoad& load : loads_) {
    const double weight = ratio(span.overlap(load.begin, load.end), covered);
    if (ThreadUse* use = weight > 0 ? find_or_add(uses, load.thread) : nullptr) {
      use->running += weight * ratio(load.cpu, load.end - load.begin);
      use->starved += weight * ratio(load.starved, load.end - load.begin);
    }
  }
  return uses;
}

ThreadUse use_of(std::int32_t thread, const std::vector<ThreadUse>& uses) {
  const auto found =
      std::find_if(uses.begin(), uses.end(), [thread](const ThreadUse& use) { return use.thread == thread; });
  return found == uses.end() ? ThreadUse{.thread = thread} : *found;
}

}  // namespace ringside::diagnosis
