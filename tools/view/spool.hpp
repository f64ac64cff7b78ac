#pragma once

#include <map>
#include <vector>

#include "sampler/base/descriptor.hpp"
#include "sampler/findings.hpp"
#include "sampler/records.hpp"

namespace ringside::tools {

// A few seconds of a recording.
struct Segment {
  // What the records before it left behind.
  struct Past {
    std::vector<QueueInfo> queues;
    std::vector<Reading> readings;  // the latest of each series
    std::vector<Frame> frames;      // the last, if any
  };
  // What was known when a batch arrived.
  struct Moment {
    Nanos time = 0;
    Verdict verdict;
    std::uint64_t dropped = 0;
  };

  Past past;
  std::vector<Frame> frames;
  std::vector<Submission> submissions;
  std::vector<QueueWindow> windows;
  std::vector<Reading> readings;
  std::vector<ClientList> client_lists;
  std::vector<Moment> moments;
};

// Keeps segments in a nameless temporary file. A capture can only be read from its start, and a long one does
// not fit in memory.
class Spool {
 public:
  Spool();

  void append(const Segment& segment);
  Segment load(std::size_t index) const;

 private:
  struct Place {
    std::int64_t offset = 0;
    std::size_t size = 0, full_size = 0;
  };

  Descriptor file_;
  std::string folder_;
  std::vector<Place> places_;
  std::map<const Series*, SeriesRef> series_;  // segments hold their addresses
};

}  // namespace ringside::tools
