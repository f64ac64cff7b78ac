#pragma once

#include <string>

#include "tools/counters/oa/catalogue.hpp"

namespace ringside::counters {

// A metric under the name by which it was asked for.
struct OaChoice {
  std::string_view name, unit;
  const OaMetric* metric = nullptr;
  double scale = 1;
};

// A set, the metrics chosen from it, and the equations that they need.
struct OaSelection {
  std::shared_ptr<const OaCatalogue> catalogue;
  const OaSet* set = nullptr;
  std::vector<OaChoice> choices;

  double value(const OaChoice& choice, const OaCounts& counts) const;
};

// Names may be in any letter case and from any generation. "all" stands for the whole set, and no names for
// a handful that fits in the HUD. Throws for an unknown name.
OaSelection select_metrics(std::shared_ptr<const OaCatalogue> catalogue, std::string_view set,
                           std::span<const std::string> names);

// The other names by which a metric can be asked for.
std::vector<std::string_view> aliases_of(const OaMetric& metric);

}  // namespace ringside::counters
