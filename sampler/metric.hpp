#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sampler/base/clock.hpp"

namespace ringside {

// Declares a metric, once, beside the code that measures it.
struct Metric {
  std::string_view name;   // "gpu.clock": stable, because captures store it
  std::string_view label;  // "Clock"
  std::string_view unit;   // "%", "MHz", "W", "J", "°C", "B", "B/s", "RPM", "/s", or empty for a count
  std::string_view description;
};

enum class Scope { game, gpu, system };

// One metric of one thing, such as the busy share of one GPU's video engine. It owns its text, since it may
// have come from a file or from the service.
struct Series {
  std::string name, label, unit, description;  // the metric's
  Scope scope = Scope::gpu;
  std::string source;    // "fdinfo", "nvml", "pmu", ...
  std::string device;    // Gpu::id; empty for the CPU and RAM
  std::string instance;  // engine, GT, memory region or throttle reason; empty if there is only one

  bool is(const Metric& metric) const { return name == metric.name; }
  bool operator==(const Series&) const = default;
};
// A producer makes each series once and hands out the same pointer with every reading.
using SeriesRef = std::shared_ptr<const Series>;

inline SeriesRef make_series(const Metric& metric, Scope scope, std::string source, std::string device = {},
                             std::string instance = {}) {
  return std::make_shared<const Series>(Series{
      std::string(metric.name), std::string(metric.label), std::string(metric.unit),
      std::string(metric.description), scope, std::move(source), std::move(device), std::move(instance)});
}

// A value, or the reason why there is none. A rate covers the time since the series' previous reading.
// With neither, it withdraws the reason given before.
struct Reading {
  SeriesRef series;
  Nanos time = 0;
  std::optional<double> value;
  std::string reason;
};

// One open DRM file, or one process where the driver tells no more.
struct Client {
  struct Engine {
    std::string name;
    std::optional<double> busy_percent;  // of the whole engine class
    Nanos total_runtime = unknown_time;
    unsigned capacity = 1;
  };
  struct Memory {
    std::string region;
    std::optional<std::uint64_t> total, shared, resident, purgeable, active;  // bytes
  };

  std::string device;  // Gpu::id
  std::uint64_t id = 0;
  std::int32_t pid = 0;
  std::string name;
  bool is_game = false;  // the process being measured, or another of its own
  std::vector<Engine> engines;
  std::vector<Memory> memory;
};

// Every client that could be seen at one moment.
struct ClientList {
  Nanos time = 0;
  Scope scope = Scope::gpu;  // Scope::game when other processes are out of sight
  std::vector<Client> clients;
};

}  // namespace ringside
