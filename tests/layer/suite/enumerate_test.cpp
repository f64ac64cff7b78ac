#include <doctest/doctest.h>

#include "overlay/vulkan/objects.hpp"
#include "tests/fake_driver/entry_points.hpp"

using namespace ringside;

TEST_CASE("a list that grows while it is read gives only items that were filled in") {
  for (const std::vector<int>& before : {std::vector<int>{}, {1, 2}}) {
    std::vector<int> list = before;
    const auto query = [&](std::uint32_t* count, int* out) {
      const VkResult result = test::give_list(list, count, out);
      list.push_back(3);
      return result;
    };
    CHECK(vk::enumerate<int>(query) == before);
  }
}
