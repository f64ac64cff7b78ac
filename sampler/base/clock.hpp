#pragma once

#include <cstdint>
#include <ctime>

namespace ringside {

// A duration, or a moment on CLOCK_MONOTONIC.
using Nanos = std::int64_t;

inline constexpr Nanos microsecond = 1'000;
inline constexpr Nanos millisecond = 1'000'000;
inline constexpr Nanos second = 1'000'000'000;

// Stands in for a time that was not measured. Shown as unknown, never as 0.
inline constexpr Nanos unknown_time = INT64_MIN;
constexpr bool known(Nanos time) { return time != unknown_time; }

constexpr double to_milliseconds(Nanos time) { return static_cast<double>(time) / millisecond; }
constexpr double to_seconds(Nanos time) { return static_cast<double>(time) / second; }

inline Nanos read_clock(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return unknown_time;
  return Nanos{time.tv_sec} * second + time.tv_nsec;
}

inline Nanos now() { return read_clock(CLOCK_MONOTONIC); }

inline timespec to_timespec(Nanos time) {
  return {static_cast<time_t>(time / second), static_cast<long>(time % second)};
}

}  // namespace ringside
