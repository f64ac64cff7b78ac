#pragma once

#include <doctest/doctest.h>

#include "tests/fake_machine/machine.hpp"
#include "tests/support/process.hpp"

namespace ringside::test {

// A machine, and a home for `ringside` to run in.
struct Scene {
  ~Scene();

  Environment environment() const;
  Outcome ringside(Words arguments) const;
  // jq's compact answer. It fails the test unless the input is JSON.
  std::string jq(const std::string& json, const std::string& filter) const;

  // Four readings, 2 s apart, of an Intel card with two GTs, a game with two clients, and an oddly named
  // player. The game renders 60% of the time, the player decodes on 1.5 of 2 engines, and the card draws 50
  // W.
  void record_intel_bundle();

  FakeMachine machine;
  TempFolder home;
};

inline constexpr const char* odd_name = "a\"\\\x1b[2J\xff=漢";

}  // namespace ringside::test
