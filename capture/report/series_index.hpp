#pragma once

#include <map>
#include <tuple>
#include <unordered_map>

#include "sampler/metric.hpp"

namespace ringside {

// Numbers series from 0 in order of appearance. Equal ones share a number.
class SeriesIndex {
 public:
  std::size_t of(const SeriesRef& series) {
    if (const auto found = by_address_.find(series); found != by_address_.end()) return found->second;
    const Key key{series->name, series->scope, series->source, series->device, series->instance};
    const auto [entry, is_new] = by_identity_.emplace(key, by_identity_.size());
    if (is_new) by_address_.emplace(series, entry->second);
    return entry->second;
  }

 private:
  using Key = std::tuple<std::string, Scope, std::string, std::string, std::string>;

  std::unordered_map<SeriesRef, std::size_t> by_address_;
  std::map<Key, std::size_t> by_identity_;
};

}  // namespace ringside
