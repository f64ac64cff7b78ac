#pragma once

#include <map>
#include <vector>

#include "capture/report/series_index.hpp"
#include "capture/report/window_pool.hpp"
#include "sampler/records.hpp"

namespace ringside {

// Values over time in bounded memory. When there are too many, neighbours merge and keep their extremes.
class Curve {
 public:
  struct Point {
    Nanos time = 0;  // of the highest value
    double low = 0, high = 0, sum = 0, weight = 0;

    void merge(const Point& other);
    double mean() const { return sum / weight; }
  };

  explicit Curve(std::size_t most_points = 4096) : most_points_(most_points) {}

  void add(Nanos time, double value, double weight = 1);
  void thin_to(std::size_t most_points);

  const std::vector<Point>& points() const { return points_; }
  std::size_t values_per_point() const { return values_per_point_; }

 private:
  void halve();

  std::size_t most_points_;
  std::size_t values_per_point_ = 1, values_ = 0;
  std::vector<Point> points_;
};

// What the HTML report draws.
class Plots {
 public:
  static constexpr std::size_t most_frame_points = 80'000;
  static constexpr std::size_t most_queues = 32, most_series = 256;

  struct Queue {
    Curve busy_percent, queued, runnable, running;
  };
  struct Sensor {
    SeriesRef series;
    Curve values;
  };

  Curve frame_ms{most_frame_points}, gpu_ms{most_frame_points};
  std::map<std::uint32_t, Queue> queues;  // by id
  std::vector<Sensor> sensors;

  void add(const Batch& batch);
  void finish();  // after the last batch

 private:
  void add(const QueueWindow& window);

  SeriesIndex index_;
  WindowPool pool_;
};

}  // namespace ringside
