#pragma once

#include <map>
#include <string>
#include <vector>

#include "sampler/snapshot.hpp"
#include "tools/view/overview.hpp"
#include "tools/view/spool.hpp"

namespace ringside::tools {

// A recording in which any moment can be looked at, in bounded memory.
class Replay {
 public:
  // Reads the whole file once. Throws if it cannot be read or holds nothing to show.
  explicit Replay(const std::string& path);

  // What the HUD showed at `time`.
  Snapshot at(Nanos time);

  // The end of the nearest frame, or of the recording if there is none.
  Nanos present_after(Nanos time) const;
  Nanos present_before(Nanos time) const;

  Nanos begin() const { return begin_; }
  Nanos end() const { return segment_ends_.back(); }
  const Subject& subject() const { return subject_; }
  bool cut_off() const { return cut_off_; }
  const Overview& overview() const { return overview_; }
  const std::vector<Hitch>& hitches() const { return hitches_; }  // by their ends
  const std::vector<Mark>& marks() const { return marks_; }

 private:
  class Loader;

  std::size_t segment_at(Nanos time) const;

  Spool spool_;
  std::vector<Nanos> segment_ends_;
  std::map<std::size_t, Segment> loaded_;
  Nanos begin_ = unknown_time;
  Subject subject_;
  bool cut_off_ = false;
  Overview overview_;
  std::vector<Hitch> hitches_;
  std::vector<Mark> marks_;
};

inline Nanos end_of(const Hitch& hitch) { return hitch.begin + hitch.duration; }

// How many of them had ended by `time`.
std::size_t hitches_until(const std::vector<Hitch>& hitches, Nanos time);

}  // namespace ringside::tools
