#pragma once

#include "sampler/feed/protocol.hpp"
#include "tools/counters/base/meter.hpp"
#include "tools/counters/oa/history.hpp"
#include "tools/counters/oa/stream.hpp"

namespace ringside::counters {

class OaMeter final : public Meter {
 public:
  OaMeter(std::unique_ptr<OaDevice> device, const OaSelection& selection)
      : set_(*selection.set), stream_(std::move(device), selection), history_(stream_.period()) {}

  const OaSet& set() const { return set_; }
  Nanos period() const { return stream_.period(); }
  const OaHistory& history() const { return history_; }

 private:
  void drain() override {
    stream_.drain([this](Nanos time, const OaStep& step) { history_.add(time, step); });
  }

  const OaSet& set_;
  OaStream stream_;
  OaHistory history_;
};

// Gives one client its periodic samples, and the ranges that it asks for.
class OaReader final : public Source {
 public:
  OaReader(std::shared_ptr<OaMeter> meter, OaSelection selection, std::string device);

  void add_ranges(std::span<const feed::FrameRange> frames, std::span<const Mark> marks);
  void sample(Nanos time, Batch& out) override;

 private:
  using SeriesList = std::vector<SeriesRef>;  // one for each choice
  SeriesList range_series(std::string_view prefix, const std::string& instance) const;
  void sample_period(Nanos time, const OaTotals& latest, Batch& out);
  void sample_range(const SeriesList& series, Nanos time, const OaTotals* begin, const OaTotals* end,
                    Batch& out);
  void sample_mark(const Mark& mark, Batch& out);

  std::shared_ptr<OaMeter> meter_;
  OaSelection selection_;
  std::string device_;
  SeriesList periodic_, per_frame_;
  SeriesRef overrun_;
  std::optional<OaTotals> previous_, at_mark_;
  std::optional<std::string> last_mark_;
  // Waiting for the reports that cover them.
  std::deque<feed::FrameRange> frames_;
  std::deque<Mark> marks_;
};

}  // namespace ringside::counters
