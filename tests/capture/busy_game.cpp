#include "tests/capture/busy_game.hpp"

#include <cmath>

#include "sampler/common_metrics.hpp"

namespace ringside::test {
namespace {

constexpr std::int32_t render_thread = 4242;
constexpr int threads = 6;
constexpr Nanos load_interval = 50 * millisecond, sensor_interval = 500 * millisecond;
constexpr const char* gpu = "0000:03:00.0";

}  // namespace

BusyGame::BusyGame(const Shape& shape) : shape_(shape), next_hitch_(start + shape.hitch_interval) {
  const auto add = [this](const Metric& metric, Scope scope, double usual, const char* instance = "") {
    sensors_.emplace_back(make_series(metric, scope, "sysfs", scope == Scope::system ? "" : gpu, instance),
                          usual);
  };
  for (const Scope scope : {Scope::game, Scope::gpu}) {
    add(metrics::engine_busy, scope, 88, "render");
    add(metrics::engine_busy, scope, 18, "compute");
    add(metrics::engine_busy, scope, 2, "copy");
  }
  add(metrics::gpu_clock, Scope::gpu, 2410);
  add(metrics::gpu_power, Scope::gpu, 212);
  add(metrics::gpu_temperature, Scope::gpu, 67);
  add(metrics::gpu_memory_used, Scope::gpu, 9.7e9);
  add(metrics::cpu_load, Scope::system, 24);
  add(metrics::cpu_busiest_core, Scope::system, 55);
  add(metrics::ram_used, Scope::system, 14e9);
  add(metrics::game_memory, Scope::game, 6e9);
}

Subject BusyGame::subject() { return {"busy-game", render_thread, "DXVK", "Model GPU", "model 1.0", gpu}; }

Nanos BusyGame::near(Nanos usual) {
  return usual - usual / 16 + static_cast<Nanos>(random_()) % (usual / 8 + 1);
}

void BusyGame::add_frame(Batch& batch) {
  const Nanos begin = frame_end_, usual = near(second / shape_.fps);
  Nanos stall = 0;
  if (begin - start >= shape_.worst_at) {
    stall = shape_.worst_wait;
    shape_.worst_at = INT64_MAX;
  } else if (begin >= next_hitch_) {
    stall = near(40 * millisecond);
    next_hitch_ += shape_.hitch_interval;
  }
  if (stall > 0) batch.calls.push_back({Call::Kind::pipeline, render_thread, begin, begin + stall});
  const Nanos work = begin + stall, cpu = near(usual / 3), busy = near(usual * 9 / 10);
  frame_end_ = work + usual;
  if (usual - cpu >= shortest_call)
    batch.calls.push_back({Call::Kind::gpu_wait, render_thread, work + cpu, frame_end_});
  const Nanos slice = busy / shape_.submits, gpu_begin = work + near(usual / 20);
  for (int i = 0; i < shape_.submits; ++i) {
    const Nanos submitted = work + i * (cpu / shape_.submits) + near(usual / 100);
    const Nanos started = gpu_begin + i * slice + near(slice / 10);
    const bool is_compute = i % 5 == 4;
    batch.submissions.push_back({is_compute ? 1U : 0U, false, false, frames_, submitted,
                                 is_compute ? started - near(slice / 10) : submitted, started,
                                 started + near(slice * 8 / 10)});
  }
  batch.frames.push_back({.index = frames_++,
                          .begin = begin,
                          .end = frame_end_,
                          .in_present = near(usual / 100),
                          .in_acquire = near(usual / 400),
                          .thread = render_thread,
                          .thread_cpu = cpu + stall,
                          .submissions = static_cast<std::uint32_t>(shape_.submits),
                          .gpu_busy = busy,
                          .first_submit = work + near(usual / 100),
                          .gpu_begin = gpu_begin,
                          .gpu_end = gpu_begin + busy,
                          .external_wait = 0,
                          .hud_gpu = frames_ % 16 == 0 ? near(20 * microsecond) : unknown_time,
                          .own_cpu = near(9 * microsecond)});
}

void BusyGame::add_windows(Batch& batch) {
  const Nanos span = shape_.batch_time;
  const auto count = static_cast<std::uint32_t>(batch.submissions.size());
  const Nanos graphics = near(span * 9 / 10), compute = near(span / 5);
  batch.windows.push_back({0, count - count / 5, count - count / 5, time_ - span, time_, span,
                           near(span * 2 / 5), near(span * 2), graphics, graphics});
  batch.windows.push_back(
      {1, count / 5, count / 5, time_ - span, time_, span, near(span), near(span / 50), compute, compute});
}

void BusyGame::add_sensors(Batch& batch) {
  const double drift = 1 + 0.05 * std::sin(to_seconds(elapsed()) / 9);
  for (const auto& [series, usual] : sensors_) {
    batch.readings.push_back({series, time_, usual * drift * static_cast<double>(near(second)) / second});
  }
  ClientList& list = batch.client_lists.emplace_back(ClientList{time_});
  for (int i = 0; i < 4; ++i) {
    const auto bytes = static_cast<std::uint64_t>(near(second));
    list.clients.push_back({gpu,
                            static_cast<std::uint64_t>(i),
                            render_thread + 100 * i,
                            i == 0 ? "busy-game" : "desktop",
                            i == 0,
                            {{"render", i == 0 ? 88.0 : 0.5, elapsed()}, {"copy", 0.0, 0}},
                            {{"vram", bytes, 0, bytes}}});
  }
}

std::shared_ptr<const Batch> BusyGame::next() {
  const auto batch = std::make_shared<Batch>();
  if (time_ == start) batch->queues = {{0, "graphics"}, {1, "compute"}};
  batch->time = time_ += shape_.batch_time;
  while (frame_end_ + second / shape_.fps < time_) add_frame(*batch);
  add_windows(*batch);
  for (; next_load_ + load_interval <= time_; next_load_ += load_interval) {
    for (int i = 0; i < threads; ++i) {
      batch->thread_loads.push_back(
          {render_thread + i, next_load_, next_load_ + load_interval, near(load_interval / (3 + i))});
    }
  }
  for (; next_sensors_ <= time_; next_sensors_ += sensor_interval) add_sensors(*batch);
  return batch;
}

}  // namespace ringside::test
