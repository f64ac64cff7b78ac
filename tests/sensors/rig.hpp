#pragma once

#include <doctest/doctest.h>

#include <map>

#include "sampler/sensors/arbiter.hpp"
#include "tests/fake_machine/machine.hpp"

namespace ringside::test {

// A machine whose clock moves only when a test says so.
class ScriptedHost : public Host {
 public:
  using Host::Host;

  Nanos now() const override { return time; }

  std::atomic<Nanos> time{100 * second};
};

// The latest of everything that was collected.
struct Latest {
  void add(const Batch& batch);

  // NaN without a value.
  double value(const Metric& metric, const std::string& instance = {}) const;
  std::string reason(const Metric& metric, const std::string& instance = {}) const;
  bool has(const Metric& metric, const std::string& instance = {}) const;
  double busy(std::uint64_t client, std::string_view engine) const;

  std::map<std::pair<std::string, std::string>, Reading> readings;
  ClientList clients;
};

// Every source of a machine's first GPU, read on the test's own thread.
class Sources : public Latest {
 public:
  explicit Sources(ScriptedHost& host, const Audience& audience = {});

  void sample(Nanos later = second);

  std::vector<Gpu> gpus;
  std::vector<std::pair<Rank, Sensor>> sensors;

 private:
  ScriptedHost& host_;
  Arbiter arbiter_;
};

inline doctest::Approx about(double value) { return doctest::Approx(value).epsilon(1e-9); }

}  // namespace ringside::test
