#include "capture/report/plots.hpp"

#include <algorithm>
#include <cmath>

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
  const auto covered = static_cast<double>(window.covered);
  const auto add_share = [&](Curve& curve, Nanos time, double factor) {
    if (known(time)) curve.add(window.begin, factor * static_cast<double>(time) / covered, covered);
  };
  Queue& queue = queues[window.queue];
  add_share(queue.busy_percent, window.busy, 100);
  add_share(queue.queued, window.queued, 1);
  add_share(queue.runnable, window.runnable, 1);
  add_share(queue.running, window.running, 1);
}

void Plots::add(const Batch& batch) {
  for (const Frame& frame : batch.frames) {
    frame_ms.add(frame.begin, to_milliseconds(frame.duration()));
    if (known(frame.gpu_busy)) gpu_ms.add(frame.begin, to_milliseconds(frame.gpu_busy));
  }
  for (const QueueWindow& window : batch.windows)
    windows_.add(window, [this](const QueueWindow& pooled) { add(pooled); });
  for (const Reading& reading : batch.readings) {
    if (!reading.value || !std::isfinite(*reading.value)) continue;
    const std::size_t place = index_.of(reading.series);
    if (place >= most_series) continue;
    if (place == sensors.size()) sensors.push_back({reading.series, Curve()});
    sensors[place].values.add(reading.time, *reading.value);
  }
}

}  // namespace ringside
