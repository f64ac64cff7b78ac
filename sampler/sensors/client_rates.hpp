#pragma once

#include <map>

#include "sampler/sensors/fdinfo_text.hpp"

namespace ringside {

// Turns successive readings of one client into busy shares.
class ClientRates {
 public:
  std::vector<Client::Engine> update(const Fdinfo& info, Nanos time);

 private:
  // A counter that may step back for a while. It stands at its highest until it passes that again.
  class HeldCounter {
   public:
    // The increase. Empty at first, and when it turns out to have been reset.
    std::optional<std::uint64_t> advance(std::optional<std::uint64_t> value);
    void start_from_zero() { highest_ = 0; }
    std::uint64_t highest() const { return highest_.value_or(0); }

   private:
    std::optional<std::uint64_t> highest_;
    int readings_far_below_ = 0;
  };
  struct Engine {
    HeldCounter nanoseconds, cycles;
    std::optional<std::uint64_t> total_cycles;
    double cycles_per_second = 0;  // of total_cycles, which tells how long a cycle is
  };

  static Client::Engine measure(Engine& engine, const Fdinfo::Engine& reading, Nanos elapsed);

  std::map<std::string, Engine> engines_;
  Nanos time_ = unknown_time;
};

}  // namespace ringside
