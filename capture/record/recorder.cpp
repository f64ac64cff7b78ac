#include "capture/record/recorder.hpp"

#include <algorithm>
#include <filesystem>
#include <list>

#include "capture/fields.hpp"
#include "capture/record/declarations.hpp"
#include "capture/record/recent_batches.hpp"
#include "capture/record/write_job.hpp"
#include "capture/writer.hpp"
#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"
#include "sampler/base/user_folders.hpp"

namespace ringside {
namespace {

using Phase = RecordingStatus::State;

constexpr Nanos longest_lateness = 500 * millisecond;  // of a frame, which waits for its GPU work
constexpr Nanos patience_at_exit = second;
constexpr Nanos patience_when_saving = 10 * second;
constexpr std::size_t most_open_files = 8;
constexpr int most_stuck_files = 2;

// One capture or save, from the request until its thread has gone.
struct Output {
  RecordingStatus status;
  std::unique_ptr<WriteJob> job;
  Nanos closed_at = unknown_time;
  std::uint64_t unreported_drops = 0, all_drops = 0;

  RecordingStatus status_at(Nanos time) const {
    if (!job) return status;
    RecordingStatus result = job->status();
    result.since = result.state == Phase::recording && !known(closed_at) ? status.since : time;
    if (result.state != Phase::recording) return result;
    if (!known(closed_at)) {
      if (unreported_drops > 0) result.error = "the disk is not keeping up, so records are being dropped";
    } else if (time - closed_at < patience_when_saving) {
      result.state = Phase::idle;
    } else {
      result = {Phase::failed, closed_at + patience_when_saving, result.path,
                text("cannot finish {}: the disk does not answer", result.path)};
    }
    return result;
  }

  void settle(Nanos time) {
    if (!job || job->status().state == Phase::recording) return;
    status = status_at(time);
    job.reset();
    if (status.state == Phase::failed)
      log::warn(text("{}. Record to a folder that is writable and has room.", printable(status.error)));
  }

  bool takes_batches() const { return job && !known(closed_at); }
};

std::uint64_t count_records(const Batch& batch) {
  std::uint64_t count = 0;
  format::for_each(format::lists, [&](const auto& list) { count += (batch.*list.member).size(); });
  return count;
}

}  // namespace

struct Recorder::State {
  std::string folder;
  std::optional<RecentBatches> recent;
  Subject subject;
  Declarations declarations;
  Nanos time = 0;  // the latest that the caller has told

  CaptureRequest request;
  Nanos until = INT64_MAX;
  Output capture, save;
  bool save_is_latest = false;
  std::list<Output> superseded;  // but still writing

  template <typename Visit>
  void each_output(Visit visit) {
    visit(capture);
    visit(save);
    for (Output& output : superseded) visit(output);
  }

  void advance(Nanos to) {
    time = std::max(time, to);
    each_output([this](Output& output) { output.settle(time); });
    superseded.remove_if([](const Output& output) { return !output.job; });
  }

  void renew(Output& output, RecordingStatus status) {
    if (output.job) superseded.push_back(std::move(output));
    output = {std::move(status)};
    save_is_latest = &output == &save;
  }

  void fail(Output& output, std::string error) const {
    log::warn(error);
    output.status = {Phase::failed, time, output.status.path, std::move(error)};
  }

  void open(Output& output, WriteJob::Plan plan) {
    if (plan.path.empty() && folder.empty())
      return fail(output, "no folder for captures: set HOME or name a file");
    // Each file that waits for a stuck disk holds on to its memory.
    const auto stuck = std::count_if(superseded.begin(), superseded.end(), [this](const Output& earlier) {
      return time - earlier.closed_at >= patience_when_saving;
    });
    if (stuck >= most_stuck_files || superseded.size() >= most_open_files)
      return fail(output, "earlier captures still wait for the disk: try again later");
    if (plan.path.empty()) plan.path = std::filesystem::path(folder) / default_capture_name(subject.game);
    plan.subject = subject;
    try {
      output.job = std::make_unique<WriteJob>(std::move(plan));
    } catch (const std::exception& error) {
      fail(output, text("cannot start writing a capture: {}", error.what()));
    }
  }

  void open_capture() {
    const Nanos begin = capture.status.since;
    capture.status.state = Phase::recording;
    until = request.duration > 0 ? begin + request.duration : INT64_MAX;
    // Without a delay it takes all that arrives, so the frame in which it was asked for is not lost.
    open(capture, {.path = request.path,
                   .origin = begin,
                   .from = request.delay > 0 ? begin : INT64_MIN,
                   .until = until,
                   .opening = declarations.opening(begin)});
  }

  // Makes up for dropped batches: it has their count, and the queues that they may have declared.
  PackedRef amends() const {
    Batch batch = declarations.queues(time);
    batch.dropped = capture.unreported_drops;
    return pack(batch);
  }

  void write(const Batch& batch, const PackedRef& packed) {
    if (capture.unreported_drops > 0 && capture.job->offer(amends())) capture.unreported_drops = 0;
    if (capture.unreported_drops > 0 || !capture.job->offer(packed)) {
      capture.unreported_drops += count_records(batch) + batch.dropped;
      capture.all_drops += count_records(batch);
    }
  }

  void close_capture() {
    if (capture.status.state == Phase::delayed) capture.status = {Phase::idle, time};
    if (!capture.takes_batches()) return;
    capture.job->close(capture.unreported_drops > 0 ? amends() : nullptr,
                       capture.all_drops > 0
                           ? text("The disk did not keep up, so {} records were dropped.", capture.all_drops)
                           : "");
    capture.closed_at = time;
    save_is_latest = false;
  }
};

Recorder::Recorder(std::string folder, bool keep_recent) : state_(std::make_unique<State>()) {
  if (const auto data = data_folder(); folder.empty() && data) folder = *data / "captures";
  state_->folder = std::move(folder);
  if (keep_recent) state_->recent.emplace();
}

Recorder::~Recorder() {
  try {
    state_->close_capture();
    flush(patience_at_exit);
  } catch (const std::exception& error) {
    log::warn(error.what());
  }
}

void Recorder::set_subject(const Subject& subject) {
  state_->subject = subject;
  if (state_->capture.takes_batches()) state_->capture.job->update(subject);
}

void Recorder::add(const std::shared_ptr<const Batch>& batch) {
  State& state = *state_;
  state.advance(batch->time);
  if (state.capture.status.state == Phase::delayed && state.time >= state.capture.status.since)
    state.open_capture();
  state.declarations.add(*batch);
  if (!state.recent && !state.capture.takes_batches()) return;
  const PackedRef packed = pack(*batch);
  if (state.recent) state.recent->add(packed);
  if (!state.capture.takes_batches()) return;
  state.write(*batch, packed);
  if (state.time - longest_lateness >= state.until) state.close_capture();
}

void Recorder::start(const CaptureRequest& request, Nanos time) {
  stop(time);
  state_->request = request;
  state_->renew(state_->capture, {Phase::delayed, time + std::max<Nanos>(request.delay, 0), request.path});
  if (request.delay <= 0) state_->open_capture();
}

void Recorder::stop(Nanos time) {
  state_->advance(time);
  state_->close_capture();
}

void Recorder::save_recent(const std::string& path, Nanos time) {
  State& state = *state_;
  state.advance(time);

  state.renew(state.save, {Phase::idle, time, path});
  if (!state.recent) return state.fail(state.save, "the flight recorder is off: set recorder=on");
  state.recent->forget_older(time);
  const std::deque<PackedRef>& batches = state.recent->batches();
  const Nanos begin = batches.empty() ? time : batches.front()->time;
  state.open(state.save, {.path = path,
                          .origin = begin,
                          .opening = state.declarations.opening(begin, begin),
                          .notes = state.recent->notes(),
                          .batches = batches});
  if (!state.save.job) return;
  state.save.job->close();
  state.save.closed_at = time;
}

void Recorder::flush(Nanos timeout) {
  const Nanos deadline = now() + timeout;
  state_->each_output([deadline](Output& output) {
    if (output.job) output.job->wait(deadline);
  });
  state_->advance(state_->time);
}

RecordingStatus Recorder::status() const {
  RecordingStatus capture = state_->capture.status_at(state_->time);
  const bool active = capture.state == Phase::delayed || capture.state == Phase::recording;
  const bool failed_since = capture.state == Phase::failed && capture.since > recent_status().since;
  return active || failed_since || !state_->save_is_latest ? capture : recent_status();
}

RecordingStatus Recorder::recent_status() const { return state_->save.status_at(state_->time); }

}  // namespace ringside
