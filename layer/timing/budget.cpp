#include "layer/timing/budget.hpp"

#include <algorithm>

namespace ringside {
namespace {

constexpr Nanos plain_cost_lifetime = 30 * second;
constexpr double share_while_comparing = 0.5;
// Even the dearest frames are measured now and then, or their cost could never be seen to fall.
constexpr double least_share = 0.001;
// A random sample's cost varies, so aim below the budget.
constexpr double headroom = 0.8;

}  // namespace

double Budget::Recent::median() const {
  auto sorted = values_;
  const auto count = static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(count_, sorted.size()));
  std::nth_element(sorted.begin(), sorted.begin() + count / 2, sorted.begin() + count);
  return count > 0 ? sorted[static_cast<std::size_t>(count / 2)] : 0;
}

void Budget::add(const FrameCost& frame) {
  batches_.add(frame.batches);
  stalling_batches_.add(frame.stalling_batches);
  game_buffers_.add(frame.command_buffers);
  in_hooks_.add(static_cast<double>(frame.in_hooks));
  // Our own brackets lengthen a measured frame, and must not earn themselves a larger budget.
  if (!frame.measured || !plain_per_batch_.settled()) duration_.add(static_cast<double>(frame.duration));
  if (frame.end - plain_seen_ > plain_cost_lifetime) plain_per_batch_.clear();
  if (frame.batches == 0) return;
  (frame.measured ? measured_per_batch_ : plain_per_batch_)
      .add(static_cast<double>(frame.in_driver) / frame.batches);
  if (!frame.measured) plain_seen_ = frame.end;
}

double Budget::share_to_measure() const {
  const double batches = batches_.median();
  if (batches == 0) return 1;
  const double by_count =
      std::min({1.0, most_brackets / batches, most_stalls / std::max(1.0, stalling_batches_.median())});
  const double allowed = std::max<double>(most_time, duration_.median() / 100);
  const double in_hooks = in_hooks_.median();
  const double in_driver = measured_per_batch_.median() * batches;

  // At worst the driver charges by the command buffer and for nothing else.
  const double at_worst = in_driver * 2 * batches / (2 * batches + game_buffers_.median());
  if (at_worst + in_hooks <= allowed) return by_count;
  // Only frames without brackets can show what brackets really cost.
  if (!plain_per_batch_.settled()) {
    return measured_per_batch_.settled() ? std::min(by_count, share_while_comparing) : by_count;
  }
  const double extra = std::min(at_worst, in_driver - plain_per_batch_.median() * batches);
  if (extra + in_hooks <= allowed || extra <= 0) return by_count;
  // The hooks run in every frame, but leave some of the budget to measure with whatever they take.
  const double left = std::max(allowed - in_hooks, allowed / 4);
  return std::clamp(headroom * left / extra, std::min(least_share, by_count), by_count);
}

}  // namespace ringside
