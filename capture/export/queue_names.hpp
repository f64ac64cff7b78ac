#pragma once

#include <map>
#include <optional>
#include <string>

#include "sampler/base/text.hpp"
#include "sampler/records.hpp"

namespace ringside {

class QueueNames {
 public:
  void learn(const Batch& batch) {
    for (const QueueInfo& queue : batch.queues) names_[queue.id] = queue.name;
  }

  const std::string& of(std::uint32_t queue) {
    std::string& name = names_[queue];
    if (name.empty()) name = text("queue {}", queue);
    return name;
  }

 private:
  std::map<std::uint32_t, std::string> names_;
};

// A depth, or with `busy` a share: the time in a state over the time that was measured.
inline std::optional<double> per_covered_time(const QueueWindow& window, Nanos QueueWindow::*state,
                                              double scale = 1) {
  if (!known(window.*state) || window.covered <= 0) return std::nullopt;
  return scale * static_cast<double>(window.*state) / static_cast<double>(window.covered);
}

}  // namespace ringside
