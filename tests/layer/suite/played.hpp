#pragma once

#include <doctest/doctest.h>

#include <string>
#include <utility>

#include "tests/layer/suite/suite.hpp"

// A script played on the fake driver and a scripted clock, with the shim's log.
namespace ringside::test {

inline constexpr const char* maintenance =
    "maintenance frames=60 switch flags=8 extensions=VK_EXT_swapchain_maintenance1";

struct Played {
  Outcome outcome;
  CallLog log;
};

inline Played play(const std::string& script, const std::string& gpu = {}, const std::string& shim = {},
                   bool with_ringside = true) {
  CAPTURE(script);
  CAPTURE(shim);
  Rig rig(Driver::fake, gpu);
  CallLog::keep(rig, shim).scripted_clock();
  if (!with_ringside) rig.without_ringside();
  Outcome outcome = rig.play(script);
  return {std::move(outcome), CallLog(rig)};
}

inline CallLog clean_log(const std::string& script, const std::string& gpu = {},
                         const std::string& shim = {}) {
  Played played = play(script, gpu, shim);
  check_clean(played.outcome);
  return std::move(played.log);
}

}  // namespace ringside::test
