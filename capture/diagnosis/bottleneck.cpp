#include "capture/diagnosis/bottleneck.hpp"

#include <algorithm>
#include <cmath>

namespace ringside::diagnosis {
namespace {

constexpr double hysteresis = 0.04;
constexpr double noticeable = 0.08;
// Presenting costs some time even when nothing holds it up.
constexpr double clearly_held = 0.25;

// Some drivers wait for the GPU inside other calls. That time is counted as if it were on a fence.
Shares with_hidden_gpu_waits(Shares shares) {
  if (!shares.gpu || !shares.work || !shares.in_display) return shares;
  const double idle = 1 - *shares.work - *shares.in_display - shares.in_fences;
  shares.in_fences += std::max(0.0, std::min({shares.in_submit, idle, *shares.gpu}));
  if (shares.software_driver) {
    const double in_present = std::max(0.0, std::min(*shares.in_display, *shares.gpu - shares.in_fences));
    shares.in_fences += in_present;
    *shares.in_display -= in_present;
  }
  return shares;
}

class Judge {
 public:
  Judge(const Shares& shares, Cause previous)
      : s_(shares),
        previous_(previous),
        gpu_(shares.gpu ? shares.gpu : shares.whole_gpu),
        in_display_(shares.in_display.value_or(0)),
        held_(std::min(1.0, in_display_ + shares.in_fences)),
        // Some drivers spin while they wait, which is not work.
        own_work_(std::min(shares.work.value_or(0), 1 - held_)) {}

  Bottleneck decide() const {
    const bool cpu_full = is_cpu_full();
    if (is_gpu_full() && !(cpu_full && held_ < noticeable / 2 && own_work_ > gpu_.value_or(0)))
      return all_waiting_for(Cause::gpu);
    if (cpu_full) return divide(Cause::cpu, std::max(own_work_, s_.other_work));
    if (!gpu_) return without_gpu_times();
    if (is_paced_by_display()) return all_waiting_for(Cause::display);
    if (!s_.work) return {};

    // Nothing is saturated: the threads and the GPU take turns, or something else holds the game back.
    Bottleneck split = divide(Cause::blocked, path_work());
    const double to_beat = s_.software_driver ? std::max(split.gpu_wait, split.cpu_work) : noticeable;
    if (split.display_wait >= std::max(to_beat, split.blocked))
      split.cause = Cause::display;
    else if (split.blocked < (previous_ == Cause::blocked ? 1 - saturated : 1 - saturated + hysteresis))
      split.cause = split.gpu_wait > split.cpu_work ? Cause::gpu : Cause::cpu;
    else if (takes_turns_through_a_helper())
      return all_waiting_for(Cause::gpu);
    return split;
  }

 private:
  double limit_for(Cause cause) const { return previous_ == cause ? saturated - hysteresis : saturated; }

  bool is_gpu_full() const {
    if (gpu_ && *gpu_ >= limit_for(Cause::gpu)) return true;
    // Other clients fill the rest of the GPU, and the game waits its turn.
    return s_.whole_gpu.value_or(0) >= 0.97 && std::max(held_, s_.other_in_fences) >= clearly_held &&
           own_work_ < saturated && s_.other_work < saturated;
  }

  bool is_cpu_full() const {
    const double limit = limit_for(Cause::cpu);
    if (s_.work.value_or(0) >= limit && held_ < clearly_held) return true;
    // While the display holds frames back, a busy thread is not what they wait for.
    return s_.other_work >= limit && std::max(in_display_, s_.external) < clearly_held;
  }

  // Either the GPU always has work that the display holds back, or some present is always outstanding.
  bool is_paced_by_display() const {
    const double limit = limit_for(Cause::display);
    return (s_.external >= noticeable / 2 && *gpu_ + s_.external >= limit) || s_.other_in_display >= limit ||
           (!s_.work && in_display_ >= clearly_held);
  }

  // One frame in flight, with the fence waited for on the game thread's behalf.
  bool takes_turns_through_a_helper() const {
    return s_.other_in_fences >= 0.6 && std::abs(1 - s_.other_in_fences - path_work()) <= 0.05;
  }

  // Fences and the swapchain both block for a slow GPU and for vsync alike.
  Bottleneck without_gpu_times() const {
    const bool is_held = held_ >= clearly_held || std::max(s_.other_in_fences, s_.other_in_display) >= 0.8;
    if (!s_.work || is_held) return {};
    const Bottleneck split = divide(Cause::blocked, path_work());
    return split.blocked > held_ ? split : Bottleneck{};
  }

  // When the bottleneck is elsewhere, a thread that never rests is off the frame's path.
  double path_work() const { return std::max(own_work_, s_.other_work < 0.98 ? s_.other_work : 0); }

  Bottleneck all_waiting_for(Cause cause) const {
    Bottleneck split{.cause = cause, .has_split = s_.work.has_value(), .cpu_work = path_work()};
    (cause == Cause::gpu ? split.gpu_wait : split.display_wait) = 1 - split.cpu_work;
    return split;
  }

  Bottleneck divide(Cause cause, double work) const {
    Bottleneck split{.cause = cause, .has_split = true, .cpu_work = std::min(work, 1.0)};
    double rest = 1 - split.cpu_work;
    const double display_behind_fences = std::min(s_.external, s_.in_fences);
    rest -= split.display_wait = std::min(rest, in_display_ + display_behind_fences);
    rest -= split.gpu_wait = std::min(rest, s_.in_fences - display_behind_fences);
    split.blocked = rest;
    return split;
  }

  const Shares& s_;
  Cause previous_;
  std::optional<double> gpu_;
  double in_display_, held_, own_work_;
};

}  // namespace

Bottleneck find_bottleneck(const Shares& shares, Cause previous) {
  return Judge(with_hidden_gpu_waits(shares), previous).decide();
}

}  // namespace ringside::diagnosis
