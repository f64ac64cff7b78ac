#pragma once

#include <string_view>

// For tests that need something optional: `if (lacks_program("weston")) return;`
// Each prints a SKIPPED line when it returns true. With CI set it fails the test instead.
namespace ringside::test {

bool lacks(bool present, std::string_view what);
bool lacks_program(std::string_view name);
bool lacks_samples();  // skips in CI too, since the samples are not part of the project

}  // namespace ringside::test
