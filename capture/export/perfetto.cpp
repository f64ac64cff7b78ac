#include <unordered_map>

#include "capture/export/csv_writer.hpp"
#include "capture/export/queue_names.hpp"
#include "capture/json_writer.hpp"
#include "sampler/queue_load.hpp"

namespace ringside {
namespace {

// Perfetto groups tracks by process, so each group is one.
enum Group { frames_group = 1, queues_group, threads_group, sensors_group };
enum FrameTrack { frames_track = 1, hitches_track, marks_track };
// Thread ids are global in a trace. Linux's stay below this.
constexpr std::int64_t own_tracks = 1 << 23, queue_tracks = own_tracks + 16;

constexpr std::array<std::string_view, 5> call_names{"compile pipeline", "allocate or free", "wait for GPU",
                                                     "wait for display", "submit"};

// The Trace Event format in JSON, one event a line.
class PerfettoTrace : public Exporter {
 public:
  explicit PerfettoTrace(Sink sink) : sink_(std::move(sink)) {}

  bool needs_hitches() const override { return true; }
  bool needs_submissions() const override { return true; }

  void begin(const Subject& subject, Nanos origin) override {
    origin_ = origin;
    json_.begin_object().member("displayTimeUnit", "ms").key("traceEvents").begin_array();
    name("process_name", frames_group, 0, subject.game.empty() ? "Frames" : subject.game);
    name("process_name", queues_group, 0, "This game's queues");
    name("process_name", threads_group, 0, "Game threads");
    name("process_name", sensors_group, 0, "Sensors");
    name("thread_name", frames_group, own_tracks + frames_track, "frames");
    name("thread_name", frames_group, own_tracks + hitches_track, "hitches");
    name("thread_name", frames_group, own_tracks + marks_track, "marks");
  }

  void add(const Batch& batch) override {
    queues_.learn(batch);
    for (const QueueInfo& queue : batch.queues)
      name("thread_name", queues_group, queue_tracks + queue.id, queue.name + " running");
    write_all(batch.frames, batch.submissions, batch.calls, batch.thread_loads, batch.readings, batch.marks);
    if (json_.out.size() >= export_block_size) flush();
  }

  void add_window(const QueueWindow& window) override {
    const std::string& queue = queues_.of(window.queue);
    const QueueLoad load = load_in(window);
    counter(queues_group, queue, "busy %", window.begin, load.busy_percent);
    counter(queues_group, queue, "queued depth", window.begin, load.queued);
    counter(queues_group, queue, "runnable depth", window.begin, load.runnable);
    counter(queues_group, queue, "running depth", window.begin, load.running);
  }

  void add_hitch(const Hitch& hitch) override {
    slice(frames_group, own_tracks + hitches_track, name_of(hitch.cause), hitch.begin,
          hitch.begin + hitch.duration)
        .member("evidence", hitch.evidence);
    end_slice();
  }

  void finish() override {
    json_.end_array().end_object().out += '\n';
    flush();
  }

 private:
  template <typename... Lists>
  void write_all(const Lists&... lists) {
    (
        [&] {
          for (const auto& record : lists) write(record);
        }(),
        ...);
  }

  void flush() {
    sink_(json_.out);
    json_.out.clear();
  }

  void time(std::string_view key, Nanos time) {
    json_.key(key).literal("");
    append_time(json_.out, time, microsecond);
  }

  JsonWriter& event(std::string_view phase, Group group, std::string_view title, Nanos moment) {
    json_.out += '\n';
    json_.begin_object().member("ph", phase).member("pid", static_cast<int>(group)).member("name", title);
    // Perfetto drops what comes before time 0.
    time("ts", std::max<Nanos>(moment - origin_, 0));
    return json_;
  }

  void name(std::string_view what, Group group, std::int64_t track, std::string_view title) {
    event("M", group, what, origin_).member("tid", track);
    json_.key("args").begin_object().member("name", title).end_object().end_object();
  }

  // Leaves the event open in its arguments.
  JsonWriter& slice(Group group, std::int64_t track, std::string_view title, Nanos begin, Nanos end) {
    event("X", group, title, begin).member("tid", track);
    time("dur", std::max<Nanos>(end - std::max(begin, origin_), 0));
    return json_.key("args").begin_object();
  }
  void end_slice() { json_.end_object().end_object(); }

  // For spans that overlap without nesting. Perfetto stacks those of one name.
  void overlapping(const Submission& work, std::string_view state, Nanos begin, Nanos end) {
    if (!known(begin) || end <= begin) return;
    title_.assign(queues_.of(work.queue)).append(state);
    ++last_id_;
    for (const bool opens : {true, false}) {
      event(opens ? "b" : "e", queues_group, title_, opens ? begin : end).member("cat", "gpu");
      json_.key("id2").begin_object().member("local", last_id_).end_object();
      if (opens) json_.key("args").begin_object().member("frame", work.frame).end_object();
      json_.end_object();
    }
  }

  void counter(Group group, std::string_view title, std::string_view unit, Nanos moment,
               std::optional<double> value) {
    if (value)
      event("C", group, title, moment)
          .key("args")
          .begin_object()
          .member(unit, *value)
          .end_object()
          .end_object();
  }

  void write(const Frame& frame) {
    slice(frames_group, own_tracks + frames_track, "frame", frame.begin, frame.end)
        .member("frame", frame.index);
    end_slice();
    counter(frames_group, "frame time", "ms", frame.begin, to_milliseconds(frame.duration()));
    if (known(frame.gpu_busy))
      counter(frames_group, "GPU time", "ms", frame.begin, to_milliseconds(frame.gpu_busy));
  }

  void write(const Submission& work) {
    overlapping(work, " queued", work.submitted, work.eligible);
    overlapping(work, " runnable", work.eligible, work.started);
    if (!known(work.started) || work.finished < work.started) return;
    Nanos& busy_until = busy_until_.try_emplace(work.queue, unknown_time).first->second;
    if (work.started < busy_until) return overlapping(work, " running", work.started, work.finished);
    busy_until = work.finished;
    slice(queues_group, queue_tracks + work.queue, work.is_hud ? "Ringside's HUD" : "running", work.started,
          work.finished)
        .member("frame", work.frame);
    end_slice();
  }

  void write(const Call& call) {
    slice(threads_group, call.thread, call_names.at(static_cast<std::size_t>(call.kind)), call.begin,
          call.end);
    end_slice();
  }

  void write(const ThreadLoad& load) {
    if (load.end <= load.begin) return;
    const std::string title = text("thread {}", load.thread);
    counter(threads_group, title, "CPU %", load.begin,
            100 * to_seconds(load.cpu) / to_seconds(load.end - load.begin));
    // An idle thread has no record. The next one, if any, comes a nanosecond later.
    counter(threads_group, title, "CPU %", load.end - 1, 0);
  }

  void write(const Reading& reading) {
    const Series& series = *reading.series;
    title_ = series.name;
    for (const std::string* part : {&series.instance, &series.device, &series.source})
      if (!part->empty()) title_.append(" ").append(*part);
    if (series.scope == Scope::game) title_ += " (this game)";
    counter(sensors_group, title_, series.unit.empty() ? "value" : series.unit, reading.time, reading.value);
  }

  void write(const Mark& mark) {
    event("i", frames_group, mark.name, mark.time)
        .member("tid", own_tracks + marks_track)
        .member("s", "t")
        .end_object();
  }

  Sink sink_;
  JsonWriter json_;
  Nanos origin_ = 0;
  QueueNames queues_;
  std::unordered_map<std::uint32_t, Nanos> busy_until_;
  std::uint64_t last_id_ = 0;
  std::string title_;
};

}  // namespace

std::unique_ptr<Exporter> perfetto_exporter(Sink sink) {
  return std::make_unique<PerfettoTrace>(std::move(sink));
}

}  // namespace ringside
