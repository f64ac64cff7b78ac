#pragma once

#include <array>
#include <optional>
#include <vector>

#include "capture/diagnosis/bottleneck.hpp"
#include "capture/diagnosis/whole_gpu.hpp"

namespace ringside::diagnosis {

// The mean of the times that are known.
class MeanTime {
 public:
  void add(Nanos time, double weight = 1) {
    if (time < 0) return;
    sum_ += static_cast<double>(time) * weight;
    weight_ += weight;
  }
  void fade(double factor) { sum_ *= factor, weight_ *= factor; }
  Nanos get() const { return weight_ >= 0.5 ? static_cast<Nanos>(sum_ / weight_) : unknown_time; }

 private:
  double sum_ = 0, weight_ = 0;
};

// Judges frames a quarter of a second at a time, and keeps a steady verdict and the run's totals.
class Verdicts {
 public:
  Verdicts(const Subject& subject, const Threads& threads, const WholeGpu& gpu)
      : threads_(threads), gpu_(gpu), software_driver_(subject.gpu_name.starts_with("llvmpipe")) {}

  void add(const Frame& frame);
  void add(const QueueWindow& window);
  void finish();

  Verdict now() const { return recent_.as_verdict(steady_); }
  Verdict overall() const;
  Nanos time_under(Cause cause) const { return time_under_[static_cast<std::size_t>(cause)]; }
  Nanos needs_records_from() const { return (closed_.frames > 0 ? closed_ : open_).span.begin; }

 private:
  struct Slice {
    Span span;
    std::int32_t thread = 0;
    int frames = 0;
    Nanos time = 0, longest_frame = 0;
    MeanTime cpu, in_display, gpu, external, latency;
  };
  struct Means {
    MeanTime cpu_work, gpu_wait, display_wait, blocked, latency;

    void add(const Slice& slice, const Bottleneck& bottleneck);
    void fade(double factor);
    Verdict as_verdict(Cause cause) const;
  };
  struct GpuShares {
    Nanos time = 0;
    double busy = 0, external = 0;
  };
  struct Compiler {
    std::int32_t thread = 0;
    Nanos seen = 0;
  };

  void judge(Slice& slice);
  Shares shares_of(const Slice& slice);
  void add_thread_shares(const Slice& slice, Shares& shares);
  bool compiles_in_background(const ThreadUse& use, const Slice& slice) const;
  void vote(Cause cause);

  const Threads& threads_;
  const WholeGpu& gpu_;
  bool software_driver_;
  Slice open_, closed_;
  std::optional<GpuShares> measured_;  // the latest, which stands in for frames that were not sampled
  std::vector<QueueWindow> windows_;
  std::vector<Compiler> compilers_;

  std::array<Cause, 6> votes_{};
  std::size_t vote_count_ = 0;
  Cause latest_ = Cause::unknown, steady_ = Cause::unknown;
  Means recent_, whole_;
  std::array<Nanos, cause_names.size()> time_under_{};
};

}  // namespace ringside::diagnosis
