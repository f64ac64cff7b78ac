#include "capture/report/plots.hpp"

#include <algorithm>
#include <cmath>

#include "sampler/queue_load.hpp"

namespace ringside {

void Curve::Point::merge(const Point& other) {
  if (other.high > high) time = other.time;
  low = std::min(low, other.low);
  high = std::max(high, other.high);
  sum += other.sum;
  weight += other.weight;
}

void Curve::add(Nanos time, double value, double weight) {
  const Point point{time, value, value, value * weight, weight};
  if (values_ == most_points_ * values_per_point_) halve();
  if (values_++ % values_per_point_ == 0) {
    points_.push_back(point);
  } else {
    points_.back().merge(point);
  }
}

void Curve::thin_to(std::size_t most_points) {
  while (points_.size() > std::max<std::size_t>(most_points, 1)) halve();
}

void Curve::halve() {
  for (std::size_t i = 0; i < points_.size(); i += 2) {
    points_[i / 2] = points_[i];
    if (i + 1 < points_.size()) points_[i / 2].merge(points_[i + 1]);
  }
  points_.resize((points_.size() + 1) / 2);
  values_per_point_ *= 2;
}

void Plots::add(const QueueWindow& window) {
  if (window.covered <= 0 || (queues.size() == most_queues && !queues.contains(window.queue))) return;
  const auto add_to = [&](Curve& curve, std::optional<double> value) {
    if (value) curve.add(window.begin, *value, static_cast<double>(window.covered));
  };
  const QueueLoad load = load_in(window);
  Queue& queue = queues[window.queue];
  add_to(queue.busy_percent, load.busy_percent);
  add_to(queue.queued, load.queued);
  add_to(queue.runnable, load.runnable);
  add_to(queue.running, load.running);
}

void Plots::add(const Batch& batch) {
  for (const Frame& frame : batch.frames) {
    frame_ms.add(frame.begin, to_milliseconds(frame.duration()));
    if (known(frame.gpu_busy)) gpu_ms.add(frame.begin, to_milliseconds(frame.gpu_busy));
  }
  for (const QueueWindow& window : pool_.add(batch.windows)) add(window);
  for (const Reading& reading : batch.readings) {
    if (!reading.value || !std::isfinite(*reading.value)) continue;
    const std::size_t place = index_.of(reading.series);
    if (place >= most_series) continue;
    if (place == sensors.size()) sensors.push_back({reading.series, Curve()});
    sensors[place].values.add(reading.time, *reading.value);
  }
}

void Plots::finish() {
  for (const QueueWindow& window : pool_.finish()) add(window);
}

}  // namespace ringside
