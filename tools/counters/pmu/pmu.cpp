#include "tools/counters/pmu/pmu.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <stdexcept>

#include "sampler/base/text.hpp"

namespace ringside::counters {
namespace {

constexpr const char* pmu_folder = "/sys/bus/event_source/devices";

std::optional<std::uint64_t> term_value(std::string_view value) {
  return value.starts_with("0x") ? leading_number(value.substr(2), 16) : leading_number(value);
}

}  // namespace

Pmu::Pmu(const Host& host, std::string_view name)
    : host_(host),
      folder_(text("{}/{}", pmu_folder, name)),
      type_(leading_number(host.line(folder_ + "/type"))) {}

std::vector<std::string> Pmu::all(const Host& host) { return host.list(pmu_folder); }

std::vector<int> Pmu::cpus() const {
  std::vector<int> cpus;
  const std::string mask = host_.line(folder_ + "/cpumask");
  for (const std::string_view range : split(mask, ',')) {
    const auto ends = split(range, '-');
    const auto last = leading_number(ends.back()).value_or(0);
    for (auto cpu = leading_number(ends.front()).value_or(0); cpu <= last && cpus.size() < 64; ++cpu) {
      cpus.push_back(static_cast<int>(cpu));
    }
  }
  return cpus.empty() ? std::vector{0} : cpus;
}

std::vector<std::string> Pmu::events() const {
  std::vector<std::string> names = host_.list(folder_ + "/events");
  std::erase_if(names, [](const std::string& name) { return name.find('.') != std::string::npos; });
  std::sort(names.begin(), names.end());
  return names;
}

std::optional<std::uint64_t> Pmu::field(std::string_view name, std::uint64_t value) const {
  if (name == "config") return value;
  const std::string format = host_.line(text("{}/format/{}", folder_, name));
  if (!format.starts_with("config:")) return std::nullopt;
  std::uint64_t placed = 0;
  for (const std::string_view range : split(std::string_view(format).substr(7), ',')) {
    const auto ends = split(range, '-');
    const auto last = std::min<std::uint64_t>(leading_number(ends.back()).value_or(0), 63);
    for (auto bit = leading_number(ends.front()).value_or(64); bit <= last; ++bit, value >>= 1) {
      placed |= (value & 1) << bit;
    }
  }
  return value == 0 ? std::optional(placed) : std::nullopt;
}

std::optional<std::uint64_t> Pmu::config(std::string_view event) const {
  const std::string terms = host_.line(text("{}/events/{}", folder_, event));
  if (terms.empty()) return std::nullopt;
  std::uint64_t config = 0;
  for (const std::string_view term : split(terms, ',')) {
    const auto sides = split(term, '=');
    const auto value = sides.size() == 1 ? 1 : term_value(sides.back());
    const auto placed = value ? field(sides.front(), *value) : std::nullopt;
    if (!placed) return std::nullopt;
    config |= *placed;
  }
  return config;
}

std::optional<double> Pmu::scale(std::string_view event) const {
  const std::string line = host_.line(text("{}/events/{}.scale", folder_, event));
  double value = 0;
  std::from_chars(line.data(), line.data() + line.size(), value);
  return value > 0 ? std::optional(value) : std::nullopt;
}

bool EventGroup::add(std::uint64_t config) {
  perf_event_attr attributes{};
  attributes.type = type_;
  attributes.size = sizeof attributes;
  attributes.config = config;
  attributes.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED;
  const int leader = events_.empty() ? -1 : events_.front().get();
  Descriptor event(
      static_cast<int>(syscall(SYS_perf_event_open, &attributes, -1, cpu_, leader, PERF_FLAG_FD_CLOEXEC)));
  if (event) {
    events_.push_back(std::move(event));
    return true;
  }
  if (errno == ENOENT || errno == ENODEV || errno == EINVAL || errno == EOPNOTSUPP) return false;
  if (errno == EACCES || errno == EPERM)
    throw std::runtime_error("perf counters need root or ringside-service");
  throw std::runtime_error(text("cannot open a perf counter: {}", std::strerror(errno)));
}

void EventGroup::read(std::vector<EventCount>& out) const {
  if (events_.empty()) return;
  std::vector<std::uint64_t> words(2 + events_.size());
  const auto size = static_cast<ssize_t>(words.size() * sizeof(std::uint64_t));
  if (::read(events_.front().get(), words.data(), size) != size) {
    throw std::runtime_error("the perf counters have gone");
  }
  for (std::size_t i = 2; i < words.size(); ++i) out.push_back({words[i], words[1]});
}

}  // namespace ringside::counters
