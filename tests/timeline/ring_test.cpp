#include "sampler/base/ring.hpp"

#include <doctest/doctest.h>

#include <array>
#include <thread>
#include <vector>

using namespace ringside;

TEST_CASE("a full ring refuses a whole push and keeps what it has") {
  Ring<int> ring(4);
  CHECK(ring.push(3, [](auto append) { append(1), append(2), append(3); }));
  CHECK_FALSE(ring.push(2, [](auto append) { append(4), append(5); }));
  CHECK(ring.push(6));
  std::vector<int> seen;
  CHECK(ring.drain([&](int item) { seen.push_back(item); }));
  CHECK(seen == std::vector{1, 2, 3, 6});
}

TEST_CASE("pushes from several threads arrive whole and in each thread's order") {
  constexpr int producers = 3, pushes = 5000;
  Ring<int> ring(256);
  std::vector<std::thread> threads;
  threads.reserve(producers);
  for (int producer = 0; producer < producers; ++producer) {
    threads.emplace_back([&ring, producer] {
      for (int i = 0; i < pushes; ++i) {
        while (!ring.push(2, [&](auto append) { append(producer), append(i); })) std::this_thread::yield();
      }
    });
  }
  std::vector<int> seen;
  while (seen.size() < 2 * producers * pushes) {
    ring.drain([&](int item) { seen.push_back(item); });
    std::this_thread::yield();
  }
  for (std::thread& thread : threads) thread.join();
  std::array<int, producers> expected{};
  int misplaced = 0;
  for (std::size_t i = 0; i < seen.size(); i += 2) misplaced += seen[i + 1] != expected.at(seen[i])++;
  CHECK(misplaced == 0);
}
