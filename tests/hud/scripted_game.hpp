#pragma once

#include <algorithm>
#include <random>

#include "sampler/common_metrics.hpp"
#include "sampler/snapshot_builder.hpp"

namespace ringside::test {

// The records of a GPU-bound game on a machine with every kind of sensor, a tenth of a second at a time.
class ScriptedGame {
 public:
  static constexpr const char* gpu = "0000:03:00.0";

  explicit ScriptedGame(Nanos frame_time = 7 * millisecond, int submits = 4)
      : frame_time_(frame_time), submits_(submits) {
    add_series(metrics::gpu_busy, "sysfs", "", 97);
    for (const auto& [engine, busy] : {std::pair{"render", 96}, {"compute", 18}, {"video", 7}, {"copy", 1}}) {
      add_series(metrics::engine_busy, "fdinfo", engine, busy);
    }
    add_series(metrics::gpu_clock, "hwmon", "", 2410);
    add_series(metrics::gpu_power, "hwmon", "", 212);
    add_series(metrics::gpu_temperature, "hwmon", "", 67);
    add_series(metrics::gpu_memory_used, "sysfs", "", 9.1 * (1 << 30));
    add_series(metrics::gpu_memory_total, "sysfs", "", 16.0 * (1 << 30));
    add_series(metrics::cpu_load, "proc", "", 34, Scope::system);
    add_series(metrics::cpu_busiest_core, "proc", "", 71, Scope::system);
    add_series(metrics::cpu_temperature, "hwmon", "", 61, Scope::system);
    add_series(metrics::ram_used, "proc", "", 12.3 * (1 << 30), Scope::system);
  }

  void add_series(const Metric& metric, const char* source, const char* instance, std::optional<double> value,
                  Scope scope = Scope::gpu, const char* reason = "") {
    readings_.push_back(
        {make_series(metric, scope, source, scope == Scope::system ? "" : gpu, instance), 0, value, reason});
  }

  void stutter(Nanos duration) { next_stutter_ = duration; }
  Nanos time() const { return time_; }

  Batch next() {
    const Nanos begin = time_;
    time_ += 100 * millisecond;
    Batch batch{.time = time_};
    if (frame_ == 0) batch.queues = {{0, "graphics"}, {1, "compute"}};
    while (frame_end_ + std::max(frame_time_, next_stutter_) < time_) add_frame(batch);
    batch.windows = {{0, 42, 42, begin, time_, time_ - begin, about(42), about(110), about(91), about(91)},
                     {1, 14, 14, begin, time_, time_ - begin, about(95), 0, about(18), about(18)}};
    if (time_ % (500 * millisecond) != 0) return batch;
    for (Reading& reading : readings_) reading.time = time_;
    batch.readings = readings_;
    batch.client_lists = {{time_,
                           Scope::gpu,
                           {client(4211, "Cyberspace.exe", 91, 0, 8000), client(1830, "obs", 4, 7, 410),
                            client(977, "firefox", 1, 0, 280)}}};
    return batch;
  }

  Snapshot play(SnapshotBuilder& builder, Nanos duration, bool with_timeline = true) {
    for (const Nanos end = time_ + duration; time_ < end;) builder.add(next());
    return snapshot(builder, with_timeline);
  }

  Snapshot snapshot(SnapshotBuilder& builder, bool with_timeline) const {
    Snapshot result = builder.build(time_, with_timeline);
    result.subject.gpu_id = gpu;
    result.verdict = {Cause::gpu, frame_time_ * 4 / 10, frame_time_ / 2, frame_time_ / 10,
                      0,          2 * frame_time_};
    result.hitches = hitches_;
    return result;
  }

 private:
  Nanos jittered(Nanos time) { return time * (940 + static_cast<Nanos>(random_() % 121)) / 1000; }
  Nanos about(int milliseconds) { return jittered(milliseconds * millisecond); }

  static Client client(std::int32_t pid, const char* name, double render, double video,
                       std::uint64_t mebibytes) {
    return {gpu,
            static_cast<std::uint64_t>(pid),
            pid,
            name,
            render > 50,
            {{"render", render, second}, {"copy", 0, 0}, {"video", video, 0}},
            {{.region = "vram", .resident = mebibytes << 20}}};
  }

  void add_frame(Batch& batch) {
    const Nanos begin = frame_end_, gpu_time = jittered(frame_time_ * 85 / 100), each = gpu_time / submits_;
    frame_end_ += next_stutter_ > 0 ? next_stutter_ : jittered(frame_time_);
    if (next_stutter_ > 0)
      hitches_.push_back({frame_, begin, next_stutter_, Cause::pipeline, "41 ms compiling a pipeline"});
    next_stutter_ = 0;
    batch.frames.push_back({.index = frame_,
                            .begin = begin,
                            .end = frame_end_,
                            .in_present = 90 * microsecond,
                            .in_acquire = 610 * microsecond,
                            .gpu_busy = gpu_time,
                            .hud_gpu = 12 * microsecond,
                            .own_cpu = 9 * microsecond});
    for (int i = 0; i < submits_; ++i) {
      const Nanos submitted = begin + i * each / 2, started = begin + frame_time_ / 3 + i * each;
      batch.submissions.push_back({i + 1 == submits_ ? 1U : 0U, false, false, frame_, submitted,
                                   i + 1 == submits_ ? started : submitted + each / 2, started,
                                   started + each});
    }
    ++frame_;
  }

  Nanos frame_time_;
  int submits_;
  std::minstd_rand random_{1};
  Nanos time_ = 100 * second, frame_end_ = time_, next_stutter_ = 0;
  std::uint64_t frame_ = 0;
  std::vector<Reading> readings_;
  std::vector<Hitch> hitches_;
};

}  // namespace ringside::test
