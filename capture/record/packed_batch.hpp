#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sampler/records.hpp"

namespace ringside {

// A batch in about a third of the memory, for as long as it waits to be written.
struct PackedBatch {
  Nanos time = 0;
  std::string records, submissions;  // apart, so that the submissions can be shed
  std::vector<SeriesRef> series;     // one for each reading

  std::size_t memory() const;  // with the allocator's overhead
};
using PackedRef = std::shared_ptr<const PackedBatch>;

PackedRef pack(const Batch& batch);
// Replaces what `batch` holds, reusing its memory.
void unpack(const PackedBatch& packed, Batch& batch);

}  // namespace ringside
