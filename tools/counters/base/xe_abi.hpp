#pragma once

#include <sys/ioctl.h>

#include <cstdint>

// The parts of the xe driver's interface that Ringside uses. Debian 12 has no header for it.
namespace ringside::counters::xe {

enum class Query : std::uint32_t {
  engines = 0,
  config = 2,
  gt_list = 3,
  topology = 5,
  engine_cycles = 6,
  oa_units = 8
};

struct DeviceQuery {
  std::uint64_t extensions;
  Query query;
  std::uint32_t size;
  std::uint64_t data, reserved[2];
};

struct Engine {
  std::uint16_t engine_class, instance, gt, padding;
};

struct EngineCycles {
  Engine engine;
  std::int32_t clock;
  std::uint32_t width;
  std::uint64_t cycles, cpu_time, cpu_delta;
};

// Followed by `size` bytes of mask.
struct TopologyMask {
  enum Type : std::uint16_t { geometry = 1, compute = 2, eus = 4, simd16_eus = 5 };
  std::uint16_t gt, type;
  std::uint32_t size;
};

// Followed by its engines.
struct OaUnit {
  enum Type : std::uint32_t { render = 0, media = 1 };
  std::uint64_t extensions;
  std::uint32_t id, type;
  std::uint64_t capabilities, timestamp_hz, reserved[4], engines;
};

struct Observation {
  enum Operation : std::uint64_t { open_stream = 0, add_config = 1 };
  std::uint64_t extensions, type, operation, parameter;
};

struct OaConfig {
  std::uint64_t extensions;
  char guid[36];
  std::uint32_t register_count;
  std::uint64_t registers;
};

struct Property {
  enum Id : std::uint32_t { unit = 1, sample = 2, set = 3, format = 4, exponent = 5 };
  std::uint64_t next;
  std::uint32_t extension, padding, id, more_padding;
  std::uint64_t value, reserved[2];
};

struct StreamStatus {
  static constexpr std::uint64_t report_lost = 1, buffer_overflow = 2, counter_overflow = 4;
  std::uint64_t extensions, status, reserved[3];
};

inline constexpr unsigned long query_request = _IOWR('d', 0x40, DeviceQuery);
inline constexpr unsigned long observation_request = _IOW('d', 0x4b, Observation);
inline constexpr unsigned long status_request = _IO('i', 3);

}  // namespace ringside::counters::xe
