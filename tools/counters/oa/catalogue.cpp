#include "tools/counters/oa/catalogue.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <stdexcept>

#include "sampler/base/text.hpp"

// Present only under LeakSanitizer.
extern "C" [[gnu::weak]] void __lsan_disable();
extern "C" [[gnu::weak]] void __lsan_enable();

// IGT ships no headers, so its structures are read by their offsets on 64-bit machines.
namespace ringside::counters {
namespace {

struct Library {
  const char* file;
  std::string_view prefix;
  std::size_t registers, list_node;  // in a set
};
constexpr Library i915_library{"libi915_perf.so.1.5", "intel_perf_", 80, 128};
constexpr Library xe_library{"libxe_oa.so.1.5", "intel_xe_perf_", 88, 136};

template <typename Function>
Function* function(const Library& library, std::string_view name) {
  // Never closed: the catalogue's text lives in it.
  void* loaded = dlopen(library.file, RTLD_NOW | RTLD_LOCAL);
  void* address = loaded != nullptr ? dlsym(loaded, text("{}{}", library.prefix, name).c_str()) : nullptr;
  if (address == nullptr || sizeof(void*) != 8) {
    throw std::runtime_error(text("OA metrics need {}: install intel-gpu-tools{}", library.file,
                                  &library == &xe_library ? " 2.0 or later" : ""));
  }
  return reinterpret_cast<Function*>(address);
}

std::string_view string_at(const void* base, std::size_t offset) {
  const char* string = load<const char*>(base, offset);
  return string != nullptr ? string : "";
}

std::span<const std::uint32_t> registers_at(const void* set, std::size_t offset) {
  return {load<const std::uint32_t*>(set, offset), 2 * std::size_t{load<std::uint32_t>(set, offset + 8)}};
}

OaMetric read_metric(const void* counter, const CounterLayout& layout) {
  struct Unit {
    std::string_view name;
    bool is_count = false;
  };
  constexpr Unit units[] = {{"B", true},
                            {"Hz"},
                            {"ns"},
                            {"µs"},
                            {"pixels", true},
                            {"texels", true},
                            {"threads", true},
                            {"%"},
                            {"messages", true},
                            {""},
                            {"cycles", true},
                            {"events", true},
                            {""},
                            {""},
                            {""},
                            {""},
                            {""},
                            {"GB/s"}};
  const auto index = load<std::uint32_t>(counter, layout.unit);
  const Unit unit = index < std::size(units) ? units[index] : Unit{};
  const auto storage = load<std::uint32_t>(counter, layout.storage);
  return {.name = string_at(counter, 16),
          .label = string_at(counter, 8),
          .description = string_at(counter, 24),
          .unit = unit.name,
          .is_count = unit.is_count,
          .is_real = storage == 2 || storage == 3,
          .equation = load<void*>(counter, layout.equation)};
}

std::vector<OaSet> read_sets(const void* handle, const Library& library) {
  std::vector<OaSet> sets;
  const char* head = static_cast<const char*>(handle) + 16;
  for (auto* node = load<const char*>(head, 8); node != head; node = load<const char*>(node, 8)) {
    const char* set = node - library.list_node;
    const auto report_size = load<std::uint32_t>(set, 52);
    sets.push_back({.name = string_at(set, 8),
                    .label = string_at(set, 0),
                    .guid = string_at(set, 16),
                    .group = report_size < 256 ? "OAM0" : "OA",
                    .format = load<int>(set, 48),
                    .report_size = report_size,
                    .mux = registers_at(set, library.registers + 16),
                    .boolean = registers_at(set, library.registers),
                    .flex = registers_at(set, library.registers + 32),
                    .handle = set});
  }
  return sets;
}

void read_metrics(std::vector<OaSet>& sets) {
  const auto counters = [](const OaSet& set) { return load<const char*>(set.handle, 24); };
  const auto count = [](const OaSet& set) { return load<int>(set.handle, 32); };
  const OaSet& largest =
      *std::max_element(sets.begin(), sets.end(), [&](auto& a, auto& b) { return count(a) < count(b); });
  const CounterLayout layout =
      probe_layout(largest.handle, count(largest) >= 2 ? counters(largest) : nullptr);
  for (OaSet& set : sets) {
    for (int i = 0; i < count(set); ++i) {
      const OaMetric metric = read_metric(counters(set) + i * layout.size, layout);
      // That one's equation divides by the number of EUs instead of engines.
      if (metric.name != "COMMAND_PARSER_COMPUTE_ENGINE_BUSY") set.metrics.push_back(metric);
    }
  }
}

// libxe_oa hands Lunar Lake's sets to any newer chip that it does not know.
bool has_borrowed_sets(const OaFacts& facts, const std::vector<OaSet>& sets) {
  return facts.device_id >> 8 != 0x64 && std::any_of(sets.begin(), sets.end(), [](const OaSet& set) {
           return set.guid == "12f20772-0044-44ff-bcc0-d2bc252d140e";
         });
}

}  // namespace

CounterLayout probe_layout(const void* set, const void* counters) {
  for (const CounterLayout layout : {CounterLayout{80, 32, 40, 56}, CounterLayout{96, 48, 56, 72}}) {
    if (counters != nullptr && load<const void*>(counters, layout.size) == set) return layout;
  }
  throw std::runtime_error("this version of IGT's metric library has an unknown layout: use 1.27 to 2.2");
}

OaCatalogue::OaCatalogue(OaFacts facts) : facts_(std::move(facts)) {
  count_units(facts_);
  if (facts_.timestamp_hz == 0) throw std::runtime_error("the GPU's timestamp frequency is unknown");
  const Library& library = facts_.driver == OaDriver::xe ? xe_library : i915_library;
  using Create =
      void*(std::uint32_t, std::uint32_t, std::uint64_t, std::uint64_t, std::uint64_t, const void*);
  auto* const create = function<Create>(library, "for_devinfo");
  auto* const destroy = function<void(void*)>(library, "free");
  subtract_ = function<Subtract>(library, "accumulate_reports");

  // The library frees only part of what it allocates, which is why the service keeps its catalogues.
  if (__lsan_disable != nullptr) __lsan_disable();
  handle_ = {create(facts_.device_id, facts_.revision, facts_.timestamp_hz, facts_.min_hz, facts_.max_hz,
                    facts_.topology.data()),
             destroy};
  if (__lsan_enable != nullptr) __lsan_enable();

  if (handle_) sets_ = read_sets(handle_.get(), library);
  if (sets_.empty() || has_borrowed_sets(facts_, sets_)) {
    throw std::runtime_error(text("{} has no metrics for device 0x{:04x}: a newer intel-gpu-tools may have",
                                  library.file, facts_.device_id));
  }
  read_metrics(sets_);
}

const OaSet& OaCatalogue::set(std::string_view name) const {
  const std::string wanted = lower_case(name);
  std::vector<std::string_view> names;
  for (const OaSet& set : sets_) {
    if (lower_case(set.name) == wanted) return set;
    names.push_back(set.name);
  }
  throw std::runtime_error(text("this GPU has no metric set {}: try {}, or see `ringside metrics list`", name,
                                nearest(name, names)));
}

void OaCatalogue::subtract(const OaSet& set, Bytes earlier, Bytes later, OaCounts& out) const {
  subtract_(out.values.data(), handle_.get(), set.handle, earlier.data(), later.data());
}

double OaCatalogue::evaluate(const OaSet& set, const OaMetric& metric, const OaCounts& counts) const {
  using Real = double(const void*, const void*, const std::uint64_t*);
  using Whole = std::uint64_t(const void*, const void*, const std::uint64_t*);
  const auto* values = counts.values.data();
  if (metric.is_real) return reinterpret_cast<Real*>(metric.equation)(handle_.get(), set.handle, values);
  return static_cast<double>(reinterpret_cast<Whole*>(metric.equation)(handle_.get(), set.handle, values));
}

bool OaCatalogue::halves_time() const {
  const OaSet& probe = *std::max_element(sets_.begin(), sets_.end(), [](const OaSet& a, const OaSet& b) {
    return a.report_size < b.report_size;
  });
  const std::vector<std::uint8_t> earlier(8 + probe.report_size);
  std::vector<std::uint8_t> later = earlier;
  later[probe.has_wide_header() ? 16 : 12] = 100;
  OaCounts counts;
  subtract(probe, earlier, later, counts);
  return counts.values[0] == 50;
}

}  // namespace ringside::counters
