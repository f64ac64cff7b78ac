#pragma once

#include <array>
#include <memory>

#include "tools/counters/oa/facts.hpp"

namespace ringside::counters {

// How far each raw counter has advanced. Add these up first, then evaluate a metric once.
struct OaCounts {
  std::array<std::uint64_t, 128> values{};

  OaCounts& operator+=(const OaCounts& other) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += other.values[i];
    return *this;
  }
  OaCounts operator-(const OaCounts& earlier) const {
    OaCounts difference = *this;
    for (std::size_t i = 0; i < values.size(); ++i) difference.values[i] -= earlier.values[i];
    return difference;
  }
  bool empty() const { return values[0] == 0; }  // the first counter is time
};

struct OaMetric {
  std::string_view name, label, description, unit;
  bool is_count = false;  // grows with the length of the sample
  bool is_real = false;
  void* equation = nullptr;
};

struct OaSet {
  std::string_view name, label, guid;
  std::string_view group;  // the OA unit that measures it, one set at a time
  int format = 0;
  std::size_t report_size = 0;
  std::span<const std::uint32_t> mux, boolean, flex;  // pairs of register address and value
  std::vector<OaMetric> metrics;
  const void* handle = nullptr;

  bool is_media() const { return group != "OA"; }
  bool has_wide_header() const { return report_size != 256; }
};

// Intel's metric sets and equations for one GPU, from IGT's libi915_perf or libxe_oa.
class OaCatalogue {
 public:
  // Throws if the library is missing, has an unknown layout or does not know the GPU.
  explicit OaCatalogue(OaFacts facts);

  const OaFacts& facts() const { return facts_; }
  const std::vector<OaSet>& sets() const { return sets_; }
  const OaSet& set(std::string_view name) const;  // in any letter case; throws with a suggestion

  // Takes two records with their headers. Each counter may wrap once between them.
  void subtract(const OaSet& set, Bytes earlier, Bytes later, OaCounts& out) const;
  double evaluate(const OaSet& set, const OaMetric& metric, const OaCounts& counts) const;

  // On DG2 and Meteor Lake the library halves timestamps, so it must be given half their frequency.
  bool halves_time() const;

 private:
  using Subtract = void(std::uint64_t*, const void*, const void*, const void*, const void*);

  OaFacts facts_;
  std::unique_ptr<void, void (*)(void*)> handle_{nullptr, nullptr};
  Subtract* subtract_ = nullptr;
  std::vector<OaSet> sets_;
};

// Where a counter's fields lie. IGT 1.28 moved them and kept the library's name.
struct CounterLayout {
  std::size_t size, storage, unit, equation;
};

// Takes a set with two or more counters: each begins with the set's address. Throws if no layout fits.
CounterLayout probe_layout(const void* set, const void* counters);

}  // namespace ringside::counters
