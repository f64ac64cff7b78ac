#pragma once

#include <map>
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

}  // namespace ringside
