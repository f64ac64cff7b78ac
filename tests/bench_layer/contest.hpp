#pragma once

#include "tests/fake_driver/options.hpp"
#include "tests/layer/rig.hpp"

namespace ringside::test {

struct Entrant {
  enum class Layer { none, ringside, mangohud, mesa, bare_loop };
  Layer layer = Layer::none;
  std::string settings;
  bool recording = false;  // every frame, to a file
};

// Runs one workload under each entrant in turn, several times over, so that drift affects all alike.
class Contest {
 public:
  // Entrant 0 is the one with no layer, and is added here.
  Contest(Driver driver, const std::string& workload, std::vector<Entrant> entrants, int rounds);

  bool has(std::size_t entrant) const { return entrant < results_.size(); }

  // Medians over the rounds, of a figure that bench_game prints.
  double figure(std::size_t entrant, const std::string& key) const;
  double added(std::size_t entrant, const std::string& key, std::size_t over = 0) const;

  // The least share of submissions that any of Ringside's captures had measured.
  double coverage = 1;

 private:
  Options play(Driver driver, const std::string& workload, const Entrant& entrant);

  std::vector<std::vector<Options>> results_;  // by entrant, then round
};

}  // namespace ringside::test
