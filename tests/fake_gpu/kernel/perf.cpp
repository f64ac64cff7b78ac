// Counters that grow at the rates in the file "rates", whose lines are: type, config, per second, per read.
#include <linux/perf_event.h>
#include <sys/eventfd.h>

#include <array>
#include <cmath>
#include <cstring>
#include <memory>
#include <sstream>
#include <vector>

#include "sampler/base/clock.hpp"
#include "tests/fake_gpu/kernel/kernel.hpp"

namespace ringside::fake {
namespace {

struct Rate {
  std::uint64_t per_second = 0, per_read = 0;
};

struct Group {
  Nanos opened = now();
  std::uint64_t reads = 0;
  std::vector<Rate> rates;

  ssize_t read(char* buffer, std::size_t size) {
    // Whole hundredths of a second make every rate come out exactly.
    const std::uint64_t steps = (now() - opened) / (10 * millisecond);
    std::vector<std::uint64_t> words{rates.size(), steps * 10 * millisecond};
    ++reads;
    for (const Rate& rate : rates) words.push_back(rate.per_second / 100 * steps + rate.per_read * reads);
    if (size < 8 * words.size()) return fail(ENOSPC);
    std::memcpy(buffer, words.data(), 8 * words.size());
    return static_cast<ssize_t>(8 * words.size());
  }
};

std::array<Group*, 1024> groups;  // by leader

}  // namespace

long open_perf_event(const void* attributes, int leader) {
  if (getenv("FAKE_UNPRIVILEGED") != nullptr) return fail(EACCES);
  const auto& event = *static_cast<const perf_event_attr*>(attributes);
  if (event.read_format != (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED)) return fail(EINVAL);
  std::istringstream lines(setting("rates"));
  Rate rate;
  for (std::uint64_t type = 0, config = 0; lines >> type >> config >> rate.per_second >> rate.per_read;) {
    if (type != event.type || config != event.config) continue;
    const int descriptor = eventfd(0, EFD_CLOEXEC);
    if (leader < 0) {
      const auto group = std::make_shared<Group>();
      groups.at(leader = descriptor) = group.get();
      serve_reads(descriptor, [group](char* buffer, std::size_t size) { return group->read(buffer, size); });
    }
    groups.at(leader)->rates.push_back(rate);
    return descriptor;
  }
  return fail(ENOENT);
}

}  // namespace ringside::fake
