#pragma once

#include <algorithm>
#include <vector>

#include "sampler/base/clock.hpp"

namespace ringside {

// The time of something that has not happened yet.
inline constexpr Nanos never = INT64_MAX;

struct Span {
  Nanos begin = 0, end = 0;
};

// Leaves the spans' union: in order, and with no overlaps.
inline void merge_spans(std::vector<Span>& spans) {
  const auto earlier = [](Span left, Span right) { return left.begin < right.begin; };
  if (!std::is_sorted(spans.begin(), spans.end(), earlier)) std::sort(spans.begin(), spans.end(), earlier);
  std::size_t kept = 0;
  for (const Span span : spans) {
    if (kept > 0 && span.begin <= spans[kept - 1].end) {
      spans[kept - 1].end = std::max(spans[kept - 1].end, span.end);
    } else {
      spans[kept++] = span;
    }
  }
  spans.resize(kept);
}

}  // namespace ringside
