#pragma once

#include <doctest/doctest.h>

#include <map>

#include "tests/layer/rig.hpp"

namespace ringside::test {

struct Report {
  struct Hitch {
    std::string cause, evidence;
  };

  std::string bound_by;
  double mean_fps = 0;
  std::map<std::uint64_t, Hitch> hitches;  // by frame
  std::string json;
};

// What `ringside report --json` says about a file.
Report report_on(const std::string& path);

// A machine that stalls for long enough changes what a game in real time is bound by, so a run that went
// wrong gets two more tries. `attempt` returns what was wrong, or nothing.
template <typename Attempt>
std::string best_of_three(Attempt attempt) {
  std::string complaints;
  for (int count = 0; count < 3; ++count) {
    const std::string complaint = attempt();
    if (complaint.empty()) return {};
    MESSAGE("an attempt failed: ", complaint.substr(0, 1200));
    complaints += complaint + "\n";
  }
  return complaints;
}

}  // namespace ringside::test
