#include "sampler/sensors/client_rates.hpp"

#include <algorithm>
#include <utility>

namespace ringside {
namespace {

constexpr int readings_to_prove_reset = 3;

Nanos to_runtime(double nanoseconds) { return static_cast<Nanos>(std::min(nanoseconds, 4e18)); }

}  // namespace

std::optional<std::uint64_t> ClientRates::HeldCounter::advance(std::optional<std::uint64_t> value) {
  readings_far_below_ = value && *value < highest() / 2 ? readings_far_below_ + 1 : 0;
  if (!value || !highest_ || readings_far_below_ == readings_to_prove_reset) {
    highest_ = value;
    readings_far_below_ = 0;
    return std::nullopt;
  }
  const std::uint64_t before = *highest_;
  highest_ = std::max(before, *value);
  return *highest_ - before;
}

Client::Engine ClientRates::measure(Engine& engine, const Fdinfo::Engine& reading, Nanos elapsed) {
  Client::Engine result{.name = reading.name, .busy_percent = reading.percent, .capacity = reading.capacity};
  const auto nanoseconds = engine.nanoseconds.advance(reading.nanoseconds);
  const auto cycles = engine.cycles.advance(reading.cycles);
  const auto total_before = std::exchange(engine.total_cycles, reading.total_cycles);
  const auto share = [&](std::uint64_t busy, double whole) {
    if (whole > 0) result.busy_percent = 100 * static_cast<double>(busy) / whole / reading.capacity;
  };

  if (reading.nanoseconds) {
    if (nanoseconds) share(*nanoseconds, static_cast<double>(elapsed));
    result.total_runtime = to_runtime(static_cast<double>(engine.nanoseconds.highest()));
  } else if (reading.total_cycles) {
    if (cycles && total_before && *reading.total_cycles > *total_before) {
      const auto whole = static_cast<double>(*reading.total_cycles - *total_before);
      share(*cycles, whole);
      if (elapsed > 0) engine.cycles_per_second = whole / to_seconds(elapsed);
    }
    if (engine.cycles_per_second > 0) {
      result.total_runtime =
          to_runtime(static_cast<double>(engine.cycles.highest()) / engine.cycles_per_second * second);
    }
  } else if (cycles && reading.top_hertz) {
    // With cycles alone, the share of peak throughput is the nearest there is.
    share(*cycles, static_cast<double>(*reading.top_hertz) * to_seconds(elapsed));
  }
  return result;
}

std::vector<Client::Engine> ClientRates::update(const Fdinfo& info, Nanos time) {
  const Nanos since = std::exchange(time_, time);
  std::vector<Client::Engine> engines;
  engines.reserve(info.engines.size());
  for (const Fdinfo::Engine& reading : info.engines) {
    const auto [engine, is_new] = engines_.try_emplace(reading.name);
    // amdgpu leaves an engine out until it has been used.
    if (is_new && known(since) && info.driver == "amdgpu") engine->second.nanoseconds.start_from_zero();
    engines.push_back(measure(engine->second, reading, known(since) ? time - since : 0));
  }
  // A counter that was missing from a reading would next be compared across two periods.
  if (engines_.size() > engines.size()) {
    for (auto& entry : engines_) {
      const auto same = [&](const Client::Engine& engine) { return engine.name == entry.first; };
      if (std::none_of(engines.begin(), engines.end(), same)) entry.second = {};
    }
  }
  return engines;
}

}  // namespace ringside
