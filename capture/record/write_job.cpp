#include "capture/record/write_job.hpp"

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <utility>

#include "capture/fields.hpp"
#include "capture/writer.hpp"
#include "sampler/base/thread.hpp"

namespace ringside {
namespace {

using State = RecordingStatus::State;

// Records can be 300 ms late already, and a crash may lose 500 ms.
constexpr std::chrono::milliseconds flush_interval{100};

template <typename Record>
bool is_outside(const Record& record, Nanos from, Nanos until) {
  if constexpr (requires { record.end; }) {
    return record.begin < from || record.end > until;
  } else if constexpr (requires { record.time; }) {
    return record.time < from || record.time > until;
  } else if constexpr (requires { record.submitted; }) {
    return record.submitted < from || record.submitted > until;
  }
  return false;
}

void trim_to(Batch& batch, Nanos from, Nanos until) {
  format::for_each(format::lists, [&](const auto& list) {
    std::erase_if(batch.*list.member, [=](const auto& record) { return is_outside(record, from, until); });
  });
}

std::string file_path(const std::filesystem::path& path, const Subject& subject) {
  std::error_code ignored;
  const bool is_folder = !path.has_filename() || std::filesystem::is_directory(path, ignored);
  return is_folder ? path / default_capture_name(subject.game) : path;
}

}  // namespace

// The lock is never held while the disk is touched.
class WriteJob::Shared {
 public:
  explicit Shared(Plan plan)
      : waiting(std::move(plan.batches)),
        subject(plan.subject),
        notes(std::move(plan.notes)),
        status{.state = State::recording, .path = plan.path},
        plan_(std::move(plan)) {
    for (const PackedRef& batch : waiting) waiting_memory += batch->memory();
  }

  std::mutex mutex;
  std::condition_variable work, progress;
  std::deque<PackedRef> waiting;
  std::size_t waiting_memory = 0;
  std::optional<Subject> subject;  // until it is written
  std::vector<std::string> notes;
  bool closed = false;
  std::uint64_t flushes_asked = 0, flushes_done = 0;
  RecordingStatus status;

  void run() {
    std::string error;
    try {
      write_all();
    } catch (const std::exception& failure) {
      error = failure.what();
    }
    const std::lock_guard lock(mutex);
    status.state = error.empty() ? State::saved : State::failed;
    status.error = std::move(error);
    waiting.clear();
    progress.notify_all();
  }

 private:
  // What one turn of the thread has to do.
  struct Turn {
    std::size_t batches = 0;
    std::optional<Subject> subject;
    std::vector<std::string> notes;
    bool is_last = false, ends_file = false;
    std::uint64_t flush = 0;
  };

  void write_all() {
    // The first turn comes late enough for the header to know the device and its sensors.
    Turn turn = next_turn();
    const Subject first = *std::exchange(turn.subject, std::nullopt);
    CaptureWriter writer(file_path(plan_.path, first), first, plan_.origin, known_series());
    {
      const std::lock_guard lock(mutex);
      status.path = writer.path();
    }
    writer.add(plan_.opening);
    Batch batch;
    for (;; turn = next_turn()) {
      if (turn.subject) writer.update(*turn.subject);
      for (const std::string& note : turn.notes) writer.note(note);
      for (; turn.batches > 0; --turn.batches) {
        unpack(*take_batch(), batch);
        trim_to(batch, plan_.from, plan_.until);
        writer.add(batch);
      }
      turn.ends_file ? writer.finish() : writer.flush();
      if (turn.is_last) return;
      const std::lock_guard lock(mutex);
      flushes_done = turn.flush;
      progress.notify_all();
    }
  }

  Turn next_turn() {
    std::unique_lock lock(mutex);
    // Whoever waits for a flush is about to exit, so the file should look whole then too.
    const bool ends_file =
        work.wait_for(lock, flush_interval, [this] { return closed || flushes_asked > flushes_done; });
    return {waiting.size(), std::exchange(subject, std::nullopt), std::exchange(notes, {}), closed, ends_file,
            flushes_asked};
  }

  PackedRef take_batch() {
    const std::lock_guard lock(mutex);
    PackedRef batch = std::move(waiting.front());
    waiting.pop_front();
    waiting_memory -= batch->memory();
    return batch;
  }

  std::vector<SeriesRef> known_series() {
    std::vector<SeriesRef> series;
    for (const Reading& reading : plan_.opening.readings) series.push_back(reading.series);
    const std::lock_guard lock(mutex);
    for (const PackedRef& batch : waiting)
      series.insert(series.end(), batch->series.begin(), batch->series.end());
    std::erase(series, nullptr);
    return series;
  }

  const Plan plan_;
};

WriteJob::WriteJob(Plan plan)
    : shared_(std::make_shared<Shared>(std::move(plan))),
      thread_(start_thread("writer", [shared = shared_] { shared->run(); })) {}

WriteJob::~WriteJob() {
  close();
  status().state == State::recording ? thread_.detach() : thread_.join();
}

bool WriteJob::offer(const PackedRef& batch) {
  const std::lock_guard lock(shared_->mutex);
  if (shared_->waiting_memory > most_waiting_memory) return false;
  shared_->waiting.push_back(batch);
  shared_->waiting_memory += batch->memory();
  return true;
}

void WriteJob::update(const Subject& subject) {
  const std::lock_guard lock(shared_->mutex);
  shared_->subject = subject;
}

void WriteJob::close(PackedRef last, std::string note) {
  const std::lock_guard lock(shared_->mutex);
  if (last) {
    shared_->waiting_memory += last->memory();
    shared_->waiting.push_back(std::move(last));
  }
  if (!note.empty()) shared_->notes.push_back(std::move(note));
  shared_->closed = true;
  shared_->work.notify_one();
}

void WriteJob::wait(Nanos deadline) {
  std::unique_lock lock(shared_->mutex);
  const std::uint64_t flush = ++shared_->flushes_asked;
  shared_->work.notify_one();
  shared_->progress.wait_for(lock, std::chrono::nanoseconds(deadline - now()), [&] {
    return shared_->flushes_done >= flush || shared_->status.state != State::recording;
  });
}

RecordingStatus WriteJob::status() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->status;
}

}  // namespace ringside
