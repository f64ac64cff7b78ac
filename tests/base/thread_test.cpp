#include "sampler/base/thread.hpp"

#include <doctest/doctest.h>

#include <clocale>
#include <cstdio>
#include <stdexcept>
#include <string>

using namespace ringside;

TEST_CASE("an exception ends only the thread of ours that threw it") {
  bool ran = false;
  start_thread("test", [&] {
    ran = true;
    throw std::runtime_error("as this test intends");
  }).join();
  CHECK(ran);
}

TEST_CASE("libraries on our threads do not see the game's decimal comma") {
  REQUIRE(std::setlocale(LC_NUMERIC, "de_DE.UTF-8") != nullptr);
  std::string ours;
  const auto print = [] {
    std::string number(3, ' ');
    std::snprintf(number.data(), number.size() + 1, "%.1f", 1.5);
    return number;
  };
  start_thread("test", [&] { ours = print(); }).join();
  CHECK(print() == "1,5");
  CHECK(ours == "1.5");
  std::setlocale(LC_NUMERIC, "C");
}
