#pragma once

#include "sampler/feed/protocol.hpp"

namespace ringside::feed {

// Series that say why there are no readings, while it is not even known which there would be.
class Placeholders {
 public:
  explicit Placeholders(std::vector<SeriesRef> series) : series_(std::move(series)) {}

  // An empty reason withdraws them.
  void explain(Nanos time, const std::string& reason, Batch& out);

 private:
  std::vector<SeriesRef> series_;
  bool shown_ = false;
};

std::vector<SeriesRef> depth_placeholders(const Interest& interest, const std::string& source);
std::vector<SeriesRef> oa_placeholders(const Interest& interest, const std::string& source);

}  // namespace ringside::feed
