#pragma once

#include "sampler/records.hpp"

namespace ringside {

// Something that is read at its own pace: a driver's sensors, a PMU, the service. One thread uses it.
class Source {
 public:
  virtual ~Source() = default;

  // Appends readings and client lists. It may block.
  virtual void sample(Nanos time, Batch& out) = 0;
};

}  // namespace ringside
