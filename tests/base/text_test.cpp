#include "sampler/base/text.hpp"

#include <doctest/doctest.h>

#include <array>

using namespace ringside;

TEST_CASE("printable keeps text and disarms controls and broken UTF-8") {
  CHECK(printable("Ведьмак 3 °C 🎮") == "Ведьмак 3 °C 🎮");
  CHECK(printable("a\x1b[2Jb\n") == "a?[2Jb?");
  CHECK(printable("\xc2\x9b") == "??");       // CSI as one character
  CHECK(printable("\xed\xa0\x80") == "???");  // a surrogate
  CHECK(printable("cut \xe2\x82") == "cut ??");
}

TEST_CASE("wrapped fills each line and breaks no word") {
  CHECK(wrapped("one two three four", 7) == "one two\nthree\nfour");
  CHECK(wrapped("a /very/long/path b c", 5) == "a\n/very/long/path\nb c");
  CHECK(wrapped("", 5).empty());
}

TEST_CASE("nearest finds the word that was meant") {
  constexpr std::array<std::string_view, 3> keys{"opacity", "position", "preset"};
  CHECK(nearest("postion", keys) == "position");
  CHECK(nearest("opaque", keys) == "opacity");
  CHECK(nearest("any", {}).empty());
}
