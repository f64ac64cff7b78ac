#pragma once

#include <string>
#include <vector>

#include "capture/report/summary.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace ringside::test {

struct Contents {
  Summary summary;
  std::vector<Frame> frames;
};

// Reads `content` as a file called `name`.
Contents read_text(std::string_view content, std::string_view name = "log.csv");
// The message with which it is refused. Empty if it is not.
std::string refusal(std::string_view content);

std::string replaced(std::string whole, std::string_view part, std::string_view by);

Outcome run_ringside(Words arguments);

}  // namespace ringside::test
