#include "tools/view/player.hpp"

#include <algorithm>

#include "tools/view/replay.hpp"

namespace ringside::tools {
namespace {

constexpr Nanos shortest_span = 500 * millisecond;

Nanos times(Nanos time, double factor) { return static_cast<Nanos>(static_cast<double>(time) * factor); }

}  // namespace

void Player::toggle_play() {
  playing_ = !playing_;
  if (playing_ && time_ == end_) seek(begin_);
}

void Player::advance(Nanos elapsed) {
  if (!playing_) return;
  seek(time_ + times(elapsed, speed_));
  playing_ = time_ < end_;
}

void Player::change_speed(double factor) { speed_ = std::clamp(speed_ * factor, 1.0 / 16, 64.0); }

void Player::seek(Nanos time) {
  time_ = std::clamp(time, begin_, end_);
  if (time_ < shown_ || time_ > shown_ + span_) show_from(time_ - span_ / 2);
}

void Player::scrub(double share) { seek(shown_ + times(span_, std::clamp(share, 0.0, 1.0))); }

void Player::jump_to_hitch(const std::vector<Hitch>& hitches, bool forward) {
  const std::size_t before = hitches_until(hitches, forward ? time_ : time_ - 1);
  if (before == (forward ? hitches.size() : 0)) return;
  pause();
  seek(end_of(hitches[forward ? before : before - 1]));
}

void Player::zoom(double factor) {
  const double share = static_cast<double>(time_ - shown_) / static_cast<double>(span_);
  const double wanted = std::max<double>(static_cast<double>(span_) / factor, shortest_span);
  span_ = wanted < static_cast<double>(whole()) ? static_cast<Nanos>(wanted) : whole();
  show_from(time_ - times(span_, share));
}

void Player::zoom_timeline(bool in) {
  timeline_frames_ = std::clamp(in ? timeline_frames_ / 2 : timeline_frames_ * 2, 1, 64);
}

void Player::show_from(Nanos begin) { shown_ = std::clamp(begin, begin_, begin_ + whole() - span_); }

}  // namespace ringside::tools
