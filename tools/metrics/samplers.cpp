#include "tools/metrics/samplers.hpp"

#include <deque>

#include "sampler/common_metrics.hpp"
#include "sampler/feed/connection.hpp"

namespace ringside::tools {
namespace {

using namespace counters;

class DirectSampler final : public OaSampler {
 public:
  DirectSampler(const Gpu& gpu, const OaSelection& selection, bool every_report,
                std::function<void(Bytes)> record)
      : selection_(selection),
        every_report_(every_report),
        stream_(open_oa_device(gpu), selection, std::move(record)) {}

  void add_boundary(Nanos time) override { boundaries_.push_back(time); }
  bool is_running() const override { return known(latest_); }
  void finish() override { stream_.finish(); }

  void collect(std::vector<OaSample>& out) override {
    stream_.drain([&](Nanos time, const OaStep& step) {
      // A boundary falls on whichever report is nearest.
      for (; is_running() && !boundaries_.empty() && boundaries_.front() <= (latest_ + time) / 2;
           boundaries_.pop_front()) {
        close(out);
      }
      latest_ = time;
      counts_ += step.counts;
      sample_.reason = describe_reasons(step.reasons);
      sample_.context = step.context;
      sample_.overrun = step.overrun || sample_.overrun == true;
      if (every_report_) close(out);
    });
  }

 private:
  void close(std::vector<OaSample>& out) {
    sample_.end = latest_;
    if (counts_.empty()) {
      sample_.why_absent = sample_.overrun == true ? "reports were lost" : "no report fell in the range";
    } else {
      for (const OaChoice& choice : selection_.choices)
        sample_.values.push_back(selection_.value(choice, counts_));
    }
    if (known(sample_.begin)) out.push_back(std::move(sample_));
    sample_ = {.begin = latest_};
    counts_ = {};
  }

  OaSelection selection_;
  bool every_report_;
  OaStream stream_;
  std::deque<Nanos> boundaries_;
  Nanos latest_ = unknown_time;
  OaSample sample_{.begin = unknown_time};
  OaCounts counts_;
};

// Each boundary is a mark to the service, which answers with the range since the one before.
class ServiceSampler final : public OaSampler {
 public:
  ServiceSampler(const Gpu& gpu, const OaSelection& selection, std::vector<std::string> names)
      : connection_(feed::service_socket()),
        request_{
            {.device = gpu.id, .oa_set = std::string(selection.set->name), .oa_metrics = std::move(names)}},
        width_(selection.choices.size()) {}

  void add_boundary(Nanos time) override {
    unsent_.push_back(time);
    boundaries_.push_back(time);
  }
  bool is_running() const override { return running_; }

  void collect(std::vector<OaSample>& out) override {
    Batch batch;
    // After a stall there may be more than the service keeps waiting.
    for (; !unsent_.empty() && request_.marks.size() < feed::most_marks / 2; unsent_.pop_front()) {
      request_.marks.push_back({unsent_.front()});
    }
    connection_.exchange(request_, batch);
    request_.marks.clear();
    std::size_t column = 0;
    for (const Reading& reading : batch.readings) {
      if (reading.series->is(metrics::oa_counters) && !reading.reason.empty())
        throw std::runtime_error(reading.reason);
      running_ = true;
      if (!metrics::is_oa_range(*reading.series)) continue;
      while (boundaries_.size() > 1 && boundaries_[1] < reading.time) boundaries_.pop_front();
      if (column++ % width_ == 0) out.push_back({boundaries_.front(), reading.time, {}, reading.reason});
      if (reading.value) out.back().values.push_back(*reading.value);
    }
  }

 private:
  feed::Connection connection_;
  feed::Request request_;
  std::size_t width_;
  std::deque<Nanos> boundaries_, unsent_;
  bool running_ = false;
};

}  // namespace

std::unique_ptr<OaSampler> sample_directly(const Gpu& gpu, const OaSelection& selection, bool every_report,
                                           std::function<void(Bytes)> record) {
  return std::make_unique<DirectSampler>(gpu, selection, every_report, std::move(record));
}

std::unique_ptr<OaSampler> sample_through_service(const Gpu& gpu, const OaSelection& selection,
                                                  std::vector<std::string> names) {
  return std::make_unique<ServiceSampler>(gpu, selection, std::move(names));
}

}  // namespace ringside::tools
