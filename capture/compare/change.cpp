#include "capture/compare/change.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

// Neighbouring frames are alike, so a run holds far fewer independent samples than frames. The uncertainty
// of its mean is the strength of its slowest fluctuations, measured here by the first few terms of a cosine
// transform. The runs are paired slice by slice, so that the scenes of a repeated benchmark cancel out.
namespace ringside {
namespace {

constexpr std::size_t slice_count = 64;
constexpr int cosine_count = 8;
constexpr double student_t = 2.306;  // two-sided 95%, with `cosine_count` degrees of freedom
constexpr double greatest_persistence = 0.95;

using Slices = std::array<double, slice_count>;

double total_time(const FrameTimes& frame_times) {
  return std::accumulate(frame_times.begin(), frame_times.end(), 0.0);
}

// The frame rate in equal parts of a run's time, relative to the whole run's.
Slices relative_rates(const FrameTimes& frame_times) {
  const double slice_time = total_time(frame_times) / slice_count;
  const double frame_weight = static_cast<double>(slice_count) / static_cast<double>(frame_times.size());
  Slices rates{};
  std::size_t slice = 0;
  double room = slice_time;
  for (const Nanos frame_time : frame_times) {
    double part = 1;  // of this frame, still to be placed
    const auto duration = static_cast<double>(frame_time);
    while (part * duration > room && slice + 1 < slice_count) {
      rates[slice++] += frame_weight * room / duration;
      part -= room / duration;
      room = slice_time;
    }
    rates[slice] += frame_weight * part;
    room -= part * duration;
  }
  return rates;
}

// The correlation between neighbouring slices, less the bias that so short a series gives it.
double persistence(const Slices& values) {
  const double power = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  if (power == 0) return 0;
  const double sample = std::inner_product(values.begin() + 1, values.end(), values.begin(), 0.0) / power;
  return std::clamp(sample + (1 + 3 * sample) / slice_count, 0.0, greatest_persistence);
}

// Of the mean of values whose mean is 0.
double standard_error(const Slices& values) {
  const double rho = persistence(values);
  double variance = 0;
  for (int term = 1; term <= cosine_count; ++term) {
    const double frequency = std::numbers::pi * term / slice_count;
    double sum = 0;
    for (std::size_t slice = 0; slice < slice_count; ++slice)
      sum += values[slice] * std::cos(frequency * (static_cast<double>(slice) + 0.5));
    // A persistent series is stronger still at frequency 0, where the mean lies, than at this one.
    const double to_frequency_zero = 1 + 2 * rho * (1 - std::cos(frequency)) / ((1 - rho) * (1 - rho));
    variance += 2 * sum * sum / slice_count * to_frequency_zero / cosine_count;
  }
  return std::sqrt(variance / slice_count);
}

}  // namespace

bool Change::falls_below(double share) const {
  return ratio < share && (!interval || interval->high < std::max(1.0, share));
}

Change change_in_frame_rate(const FrameTimes& baseline, const FrameTimes& other) {
  const auto mean_time = [](const FrameTimes& run) {
    return total_time(run) / static_cast<double>(run.size());
  };
  Change change{.ratio = mean_time(baseline) / mean_time(other)};
  if (std::min(baseline.size(), other.size()) < Change::fewest_frames) return change;

  Slices differences = relative_rates(other);
  const Slices expected = relative_rates(baseline);
  for (std::size_t slice = 0; slice < slice_count; ++slice) differences[slice] -= expected[slice];
  // Logs round their frame times to a microsecond or so, which must not count as a change.
  constexpr double resolution = 1e-4;
  const double factor = std::exp(std::max(student_t * standard_error(differences), resolution));
  change.interval = {change.ratio / factor, change.ratio * factor};
  return change;
}

}  // namespace ringside
